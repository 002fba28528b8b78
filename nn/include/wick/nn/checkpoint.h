#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

/// What a class names its state to, in a public `void checkpoint(nn::Archive&)`. That one method saves and restores.
class WICK_EXPORT Archive {
 public:
  /// A number, bool, enum, string, Tensor, TensorMap, Generator or Module, a class with a `checkpoint` method, or a
  /// vector of any of those. A Tensor is replaced, on the device that it was on, and a Module's are copied into.
  template <class T>
  void value(std::string_view name, T& value) {
    if constexpr (requires { value.checkpoint(*this); }) {
      Archive inner = within(name);
      value.checkpoint(inner);
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      auto wide = static_cast<Wide<T>>(value);
      exchange(name, wide);
      value = static_cast<T>(wide);
    } else {
      exchange(name, value);
    }
  }

  /// A number or a string that is not restored, but must be what it was.
  template <class T>
  void same(std::string_view name, const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      requireSame(name, static_cast<Wide<T>>(value));
    } else {
      requireSame(name, std::string(value));
    }
  }

  bool restoring() const;
  /// While restoring, puts `action` off until the whole file has been found to fit. Otherwise it does nothing.
  void whenRestored(std::function<void()> action);
  /// For values whose names start with `name` and a dot.
  Archive within(std::string_view name) const;

 private:
  friend struct CheckpointAccess;
  struct Contents;
  template <class T>
  using Wide = std::conditional_t<std::is_floating_point_v<T>, double, int64_t>;

  Archive(Contents& contents, std::string prefix) : contents_(&contents), prefix_(std::move(prefix)) {}

  void exchange(std::string_view name, int64_t& value);
  void exchange(std::string_view name, double& value);
  void exchange(std::string_view name, std::string& value);
  void exchange(std::string_view name, std::vector<int64_t>& values);
  void exchange(std::string_view name, std::vector<double>& values);
  void exchange(std::string_view name, Generator& generator);
  void exchange(std::string_view name, Tensor& tensor);
  void exchange(std::string_view name, TensorMap& tensors);
  void exchange(std::string_view name, Module& module);
  template <class T>
  void exchange(std::string_view name, std::vector<T>& values) {
    if constexpr (std::is_arithmetic_v<T>) {
      std::vector<Wide<T>> wide(values.begin(), values.end());
      exchange(name, wide);
      values.assign(wide.begin(), wide.end());
    } else {
      Archive inner = within(name);
      values.resize(inner.exchangeCount(values.size()));
      for (size_t i = 0; i < values.size(); ++i) inner.value(std::to_string(i), values[i]);
    }
  }
  size_t exchangeCount(size_t count);
  void requireSame(std::string_view name, int64_t value);
  void requireSame(std::string_view name, double value);
  void requireSame(std::string_view name, const std::string& value);

  Contents* contents_;
  std::string prefix_;
};

struct CheckpointOptions {
  bool gradients = false;  ///< keep the parameters' gradients too: for a save between accumulated batches
  /// Leave out frozen parameters. The program must load those itself before it resumes, and `nn::load` refuses the
  /// file.
  bool onlyTrained = false;
};

/// All that a run needs to go on to the same bits, in one file that `nn::load` also reads as a model. It has the
/// network, with its modes, random streams and recurrent state, the default generator, and whatever is added.
class WICK_EXPORT Checkpoint {
 public:
  explicit Checkpoint(Module& net, const CheckpointOptions& options = {});

  /// An optimizer, a schedule, a loader, or anything else that `Archive::value` takes. It is held by reference.
  template <class T>
  Checkpoint& add(const std::string& name, T& value) {
    return addPart(name, [name, &value](Archive& archive) { archive.value(name, value); });
  }

  /// A failure leaves what was at `path` untouched.
  void save(const std::filesystem::path& path) const;
  /// Restores everything in place. If the file does not fit, it throws and changes nothing.
  void load(const std::filesystem::path& path);

 private:
  friend struct CheckpointAccess;
  using Part = std::pair<std::string, std::function<void(Archive&)>>;

  Checkpoint& addPart(const std::string& name, std::function<void(Archive&)> visit);

  std::shared_ptr<detail::Core> net_;
  CheckpointOptions options_;
  std::vector<Part> parts_;
};

}  // namespace wick::nn
