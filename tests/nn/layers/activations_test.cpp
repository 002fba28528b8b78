#include "support/networks.h"

#include <wick/nn/all.h>

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

TEST_CASE("activations give their equations' values") {
  const Tensor x = tensor({-2, 0.5}, {1, 2});
  CHECK_EQUAL(Threshold(0.5, 7).forward(tensor({0.5, 1})), tensor({7, 1}));
  CHECK_EQUAL(CReLU(1).forward(x), tensor({0, 0.5, 2, 0}, {1, 4}));
  CHECK_CLOSE(RReLU(0.1, 0.3).predict(x), tensor({-0.4, 0.5}, {1, 2}));
  const Tensor slopes = -RReLU(0.1, 0.3).forward(full({500}, -1, DType::Float64, device())).tensor();
  CHECK_CLOSE(stack({min(slopes), max(slopes)}), tensor({0.1, 0.3}), 0.005);
  CHECK_CLOSE(GELU("tanh").forward(x), 0.5 * x * (1 + tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))));
  const Tensor image = random({2, 3, 2, 2});
  CHECK_CLOSE(SpatialSoftMax().forward(image), exp(image) / sum(exp(image), 1, true));
  CHECK_CLOSE(SpatialLogSoftMax().forward(image[0]), image[0] - log(sum(exp(image[0]), 0)));
}

TEST_CASE("activations are finite far out, and pass NaN on") {
  forEachSetting([](DType dtype) {
    const Tensor x = tensor({-1e30, -1e4, 1e4, 1e30, kNaN}, {}, dtype);
    for (const char* type : {"ELU",         "GELU",       R"(GELU","approximate":"tanh)",
                             "HardShrink",  "HardTanh",   "LeakyReLU",
                             "LogSigmoid",  "ReLU",       "ReLU6",
                             "RReLU",       "Sigmoid",    "SiLU",
                             "SoftPlus",    "SoftShrink", "SoftSign",
                             "Tanh",        "TanhShrink", "Threshold",
                             "Hardsigmoid", "Hardswish",  "Mish",
                             "SELU"}) {
      INFO(std::string(type));
      const ModulePtr layer = build(R"({"type":")" + std::string(type) + "\"}");
      const Tensor gradient = bothPasses(*layer, x);
      CHECK_EQUAL(layer->output().tensor() * 0, x * 0);
      CHECK(sum(gradient.narrow(0, 0, 4) * 0).item() == 0);
    }
  });
}

TEST_SUITE_END();
