#include <wick/data/loader.h>
#include <wick/detail/message.h>

namespace wick::data {
namespace {

class SampleList final : public TableDataset {
 public:
  explicit SampleList(std::vector<ValuePair> samples) : samples_(std::move(samples)) {}

  int64_t size() const override { return std::ssize(samples_); }
  ValuePair pair(int64_t index) const override {
    require(index >= 0 && index < size(), "the dataset has ", size(), " samples, and no sample ", index);
    return samples_[index];
  }

 private:
  std::vector<ValuePair> samples_;
};

}  // namespace

Sample TableDataset::get(int64_t index) const {
  const ValuePair sample = pair(index);
  require(!sample.target.isTable(), "the target of sample ", index, " is a table, so call pair() for it, not get()");
  return {sample.input, sample.target};
}

std::shared_ptr<const Dataset> datasetOf(std::vector<ValuePair> samples) {
  return std::make_shared<SampleList>(std::move(samples));
}

}  // namespace wick::data
