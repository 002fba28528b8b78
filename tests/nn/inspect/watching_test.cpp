// What a program learns about its run: the confusion matrix, the watch for NaN and the profile.
#include "support/networks.h"

#include <sstream>

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

TEST_CASE("a confusion matrix counts scores and classes, and prints them") {
  optim::ConfusionMatrix matrix{"cat", "émeu", "yak"};
  matrix.add(tensor({9, 1, 0, 0, 2, 1, 0, 5, 1}, {3, 3}), tensor({0, 0, 1}, {}, DType::Int64));
  matrix.add(tensor({0, 1, 2, 2}, {2, 2}, DType::Int32), tensor({0, 1, 0, -100}, {2, 2}, DType::Int64));
  CHECK_ERROR(matrix.add(tensor({0, 0}, {}, DType::Int64), tensor({0, 3}, {}, DType::Int64)), "sample 1", "label 3");
  CHECK_ERROR(matrix.add(random({2, 4}), tensor({0, 1}, {}, DType::Int64)), "(2, 3)", "(2, 4)");
  CHECK_EQUAL(matrix.counts(), tensor({2, 1, 1, 0, 2, 0, 0, 0, 0}, {3, 3}));
  CHECK(matrix.f1(1) == 0.8);
  CHECK(matrix.meanRecall() == 0.75);
  std::ostringstream text;
  text << matrix;
  CHECK(text.str() ==
        "true \\ predicted     cat   émeu   yak  recall\n"
        "cat                    2      1     1   50.0%\n"
        "émeu                   0      2     0  100.0%\n"
        "yak                    0      0     0       -\n"
        "precision         100.0%  66.7%  0.0%\n"
        "accuracy 66.67%\n");
  matrix.addCounts(matrix.counts());
  CHECK(sum(matrix.counts()).item() == 12);
  matrix.zero();
  CHECK(std::isnan(matrix.accuracy()));
}

TEST_CASE("a watch names the first layer to give a NaN, in either pass, for as long as it lives") {
  Sequential net = ready(Sequential{Scale(2), Sequential{Identity(), Log()}, ReLU()});
  const Tensor negative = tensor({1, -1}, {1, 2});
  {
    const NaNWatch watch;
    CHECK_ERROR(net.forward(negative), "1 Sequential > 1 Log", "the output holds NaN", "input was finite");
    CHECK_ERROR(net.predict(negative), "1 Log");
    CHECK_ERROR(net.forward(tensor({1, kNaN}, {1, 2})), "0 ", "input already held NaN");
    // The logarithm's slope at 0 is infinite, and the ReLU's gradient is 0.
    CHECK_ERROR(bothPasses(net, tensor({0, 2}, {1, 2})), "1 Log", "the input's gradient holds NaN");

    Scale layer = ready(Scale(1));
    const Tensor infinite = tensor({kInfinity}, {1, 1});
    layer.forward(infinite);
    CHECK_ERROR(layer.backward(infinite, zerosLike(infinite)), "the gradient of beta holds NaN");
    layer.beta.fill(kNaN);
    CHECK_ERROR(layer.forward(onesLike(infinite)), "Its beta holds NaN");
  }
  CHECK(std::isnan(sum(net.forward(negative)).item()));
  const NaNWatch strict({.infinities = true});
  CHECK_ERROR(net.forward(tensor({0, 2}, {1, 2})), "1 Log", "an infinity");
}

TEST_CASE("a profile counts each layer's passes, and a container's time holds its children's") {
  Sequential net = ready(Sequential{Linear(3, 3), Sequential{ReLU(), Linear(3, 2)}});
  Profile profile(net);
  const Tensor x = random({4, 3});
  bothPasses(net, x);
  profile.reset();
  for (int step = 0; step < 2; ++step) bothPasses(net, x);
  net.predict(x);
  CHECK_ERROR(net.forward(random({4, 5})), "Linear");
  smallNet().forward(x);

  const auto& rows = profile.rows();
  REQUIRE(rows.size() == 5);
  CHECK(rows[4].path == "1.1");
  for (const Profile::Row& row : rows) {
    CHECK(row.forward.calls == 3);
    CHECK(row.backward.calls == 2);
  }
  CHECK(rows[4].backward.seconds > 0);
  CHECK(rows[2].backward.seconds >= rows[3].backward.seconds + rows[4].backward.seconds);
  std::ostringstream text;
  text << profile;
  CHECK(text.str().find("\n1.1 Linear(3 -> 2)") != std::string::npos);
  CHECK(text.str().find("100.0%\n0 Linear") != std::string::npos);
}
