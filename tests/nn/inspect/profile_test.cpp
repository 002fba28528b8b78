#include "support/networks.h"

#include <sstream>

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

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

TEST_SUITE_END();
