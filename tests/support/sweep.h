// A sweep compares a tuned kernel with plain loops, at the sizes where the kernel changes its way of working.
//
// Its body is one trial: it asks a Trial for sizes and options, calls the kernel, and says what it expects. The test
// suite runs the body for every combination of the sizes, and the fuzzer for those that its bytes spell.
#pragma once

#include <wick/tensor.h>

#include <functional>
#include <vector>

namespace sweep {

using namespace wick;

using Sizes = std::vector<int64_t>;
/// Elements in row-major order.
using Values = std::vector<double>;

/// The positive sizes just below, at and above each of `edges`, and `others` as they are.
Sizes around(const Sizes& edges, Sizes others = {});

enum class Layout {
  RowMajor,
  ColumnMajor,   ///< the last two dimensions change places in memory
  Gaps,          ///< row-major, with a gap after each row
  ChannelsLast,  ///< dimension 1 is the innermost
  Scrambled,     ///< any order, perhaps with gaps
  Expanded,      ///< one dimension has stride 0; only for an operand of random elements
  Any,           ///< the trial picks one
};

struct Operand {
  double operator[](int64_t i) const { return values[i]; }

  Values values;
  Tensor tensor;  ///< on the trial's device
};

/// Where a trial's choices come from.
class Choices {
 public:
  enum class Kind {
    Size,    ///< a sweep takes each; the fuzzer also takes sizes in between
    Each,    ///< a sweep takes each
    Option,  ///< a sweep takes one at random
  };

  virtual ~Choices() = default;
  virtual int64_t choose(Kind kind, const Sizes& candidates) = 0;
};

class Trial {
 public:
  /// It also chooses the number of threads. Trials of more than `mostWork` are given up.
  Trial(Choices& choices, DType dtype, Device device, double mostWork);

  /// Elements in one vector, and in the width of the product's tile, on the present vector target.
  int64_t lanes() const;
  int64_t tile() const;
  int64_t elementsIn(int64_t bytes) const;

  /// A sweep runs every combination of what `size` and `each` are given. The fuzzer may answer `size` with any number
  /// from 1 to a little above the largest.
  int64_t size(const char* name, const Sizes& sizes) { return choose(name, Choices::Kind::Size, sizes); }
  int64_t each(const char* name, const Sizes& values) { return choose(name, Choices::Kind::Each, values); }
  /// One at random, for what need not multiply the number of trials.
  int64_t pick(const char* name, const Sizes& values) { return choose(name, Choices::Kind::Option, values); }
  bool flag(const char* name) { return pick(name, {0, 1}) == 1; }

  /// Whether to go on with this many multiply-adds. A full sweep goes on with up to `most`.
  bool affords(int64_t work, double most = 1e9);

  /// From -1 to 1, and exact in the trial's dtype.
  Values random(int64_t count);
  /// Random elements, or those given. Any gaps between them hold NaN, which spoils a result that reads them.
  Operand operand(const char* name, const Shape& sizes, Layout layout = Layout::Any);
  Operand operand(const char* name, const Shape& sizes, Values values, Layout layout = Layout::Any);
  /// Random elements for a kernel to add to or replace. The trial fails if it writes to their gaps.
  Operand destination(const char* name, const Shape& sizes, Layout layout = Layout::Any);

  /// The error may be 1e-4 in Float32 and 1e-11 in Float64, relative to the largest expected magnitude. Since terms may
  /// cancel, that counts as at least the usual size of a sum of `terms` products of random elements.
  void expect(const char* name, const Tensor& found, const Values& expected, double terms = 1);

  /// Runs `body`, and returns what went wrong and all that was chosen, or nothing.
  std::string run(void (*body)(Trial&));
  bool wasGivenUp() const { return givenUp_; }

  const DType dtype;

 private:
  int64_t choose(const char* name, Choices::Kind kind, const Sizes& candidates);
  uint64_t nextBits();
  Shape stridesFor(const Shape& sizes, Layout layout);
  Tensor laidOut(const char* name, const Shape& sizes, const Values& values, Layout layout, double gap);

  Choices& choices_;
  Device device_;
  double mostWork_;
  uint64_t state_ = 1;
  bool givenUp_ = false;
  int comparisons_ = 0;
  std::vector<std::pair<const char*, int64_t>> chosen_;
  std::vector<std::pair<Tensor, int64_t>> guarded_;  // a destination's storage, and how many gaps it has
  std::string failure_;
};

/// The elements of `x`, read without any kernel if it is on the CPU.
Values valuesOf(const Tensor& x);

struct Sweep {
  std::string name;
  void (*body)(Trial&);
};
/// In the order of their names.
const std::vector<Sweep>& sweeps();
bool addSweep(const char* name, void (*body)(Trial&)) noexcept;

/// Highway's vector targets that the kernels may use now, the widest first.
std::vector<int64_t> vectorTargets();
/// Runs `body` with the kernels of one of them.
void withVectorTarget(int64_t target, const std::function<void()>& body);

}  // namespace sweep

/// Defines a sweep whose body has `Trial& trial`. The name is an identifier.
#define SWEEP(name)                                                              \
  static void name(sweep::Trial& trial);                                         \
  [[maybe_unused]] static const bool name##Added = sweep::addSweep(#name, name); \
  static void name(sweep::Trial& trial)
