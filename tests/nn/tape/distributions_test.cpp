#include "nn/tape/derivatives.h"

using namespace test;

TEST_SUITE_BEGIN("tape");

TEST_CASE("log-probabilities and entropies are PyTorch's") {
  for (const DType dtype : {DType::Float32, DType::Float64}) {
    const auto given = [&](const char* name) { return tapeFixture(name).to(dtype); };
    const nn::Normal normal(given("mean"), given("deviation"));
    CHECK_CLOSE(normal.logProbability(given("value")).value(), tapeFixture("normal.logProbability"));
    CHECK_CLOSE(normal.entropy().value(), tapeFixture("normal.entropy"));
    CHECK_CLOSE(nn::TanhNormal(normal.mean, normal.deviation).logProbability(given("value")).value(),
                tapeFixture("tanhNormal.logProbability"));
    const nn::Categorical categorical(given("logits"));
    CHECK_CLOSE(categorical.logProbability(tapeFixture("classes")).value(), tapeFixture("categorical.logProbability"));
    CHECK_CLOSE(categorical.entropy().value(), tapeFixture("categorical.entropy"));
    CHECK_CLOSE(nn::Categorical(given("masked")).entropy().value(), tapeFixture("masked.entropy"));
    const nn::Bernoulli bernoulli(given("logits"));
    CHECK_CLOSE(bernoulli.logProbability(given("bits")).value(), tapeFixture("bernoulli.logProbability"));
    CHECK_CLOSE(bernoulli.entropy().value(), tapeFixture("bernoulli.entropy"));
  }
}

TEST_CASE("the distributions' gradients pass central differences") {
  const auto all = [](const Var& x) -> Var {
    const nn::Normal normal(x[0], exp(x[1] / 4));
    const nn::TanhNormal squashed(normal.mean, normal.deviation);
    const auto [action, logProbability] = squashed.rsampleWithLogProbability();
    const nn::Categorical categorical(x[0]);
    const nn::Bernoulli bernoulli(x[0]);
    return {normal.rsample(),
            normal.logProbability(x[1]),
            normal.entropy(),
            action,
            logProbability,
            squashed.entropy(2),
            squashed.logProbability(tanh(x[1])),
            categorical.logProbability(tapeFixture("classes")),
            categorical.entropy(),
            bernoulli.logProbability(tapeFixture("bits")),
            bernoulli.entropy()};
  };
  manualSeed(1);
  CHECK_DERIVATIVE(all, nn::Table{random({2, 3}), random({3})}, 1);
}

TEST_CASE("samples have their distribution") {
  constexpr int64_t kCount = 20000;
  constexpr double kChance = 0.02;  // over five standard errors of a share
  manualSeed(4);
  const Tensor draws = nn::Normal(tensor({3}).expand({kCount}), 0.5).sample();
  CHECK(std::abs(mean(draws).item() - 3) < kChance);
  CHECK(std::abs(var(draws).item() - 0.25) < kChance);

  const Tensor shares = tensor({0.2, 0, 0.7, 0.1});
  const Tensor classes = nn::Categorical(log(shares).expand({kCount, 4}) + 5).sample();
  CHECK_CLOSE(mean(classes.unsqueeze(1) == arange(4, DType::Int64, device()), 0), shares, kChance, 1);
  CHECK(sum(classes == 1).item() == 0);
  CHECK_CLOSE(mean(nn::Bernoulli(log(shares / (1 - shares)).expand({kCount, 4})).sample(), 0), shares, kChance, 1);

  const nn::TanhNormal squashed(tensor({0.3}), tensor({0.8}));
  const Tensor grid = arange(-0.9995, 1, 0.001, DType::Float64, device());
  const Tensor logDensity = squashed.logProbability(grid).value();
  CHECK(std::abs(squashed.entropy(5 * kCount).item() + 0.001 * sum(exp(logDensity) * logDensity).item()) < kChance);
  const auto draw = squashed.rsampleWithLogProbability();
  CHECK_CLOSE(draw.logProbability.value(), squashed.logProbability(draw.value).value());
}

TEST_CASE("saturated actions and classes that are ruled out give finite results") {
  const auto isFinite = [](const Tensor& x) { return std::isfinite(sum(x).item()); };
  const Tensor far = tensor({-50, 50}, {}, DType::Float32);
  const auto drawn = [](const Var& x) {
    return nn::TanhNormal(x, exp(x * 0)).rsampleWithLogProbability().logProbability;
  };
  CHECK(isFinite(drawn(far).value()));
  CHECK_CLOSE(slopeOf(drawn, far), tensor({-2, 2}));
  CHECK(isFinite(nn::TanhNormal(far, onesLike(far)).logProbability(sign(far)).value()));
  CHECK(isFinite(slopeOf([](const Var& x) { return nn::Categorical(x).entropy(); }, tapeFixture("masked"))));
  CHECK_EQUAL(nn::Bernoulli(tensor({kInfinity, -kInfinity})).logProbability(tensor({1, 0})).value(), tensor({0, 0}));
  CHECK_ERROR(nn::Categorical(random({})), "(..., classes)");
  CHECK_ERROR(nn::Normal(far, -1), "positive");
}

TEST_SUITE_END();
