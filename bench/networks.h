// The workloads' networks, built as a user would build them. Each has a twin in peer/.
#pragma once

#include <wick/nn.h>

namespace bench {

wick::nn::Sequential tiny();
wick::nn::Sequential mlp();
wick::nn::Sequential lenet();
wick::nn::Sequential resnet();
wick::nn::Sequential local();
wick::nn::Sequential lltm();
wick::nn::Sequential lstm();
wick::nn::Sequential transformer();

wick::nn::Sequential resnet18();
wick::nn::Sequential mobilenet();
wick::nn::Sequential gpt();
wick::nn::Sequential gpt2();
wick::nn::Sequential lstmLarge();
wick::nn::Sequential lltmLarge();
wick::nn::Sequential field();
wick::nn::Sequential faces();

constexpr int64_t kGptWords = 65;
constexpr int64_t kGpt2Words = 50304;

}  // namespace bench
