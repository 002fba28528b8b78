// What the generated program is written in. Its functions are compiled and linked, but never called.
#pragma once

#include <cstdlib>
#include <type_traits>

/// Makes the compiler emit a function that nothing calls, so that the linker looks for all that it names.
#define USED __attribute__((used))

namespace released {

template <int>
struct Tag {};

/// An argument of this type.
template <class T>
T any() {
  std::abort();
}

/// Takes a result that converts to T.
template <class T>
void take(T /*value*/) {}

/// Takes only a T itself, or an object of a subclass.
template <class T>
void refer(T& /*value*/) {}

}  // namespace released
