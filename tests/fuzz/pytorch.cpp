// Feeds each input to the reader of torch.save's files: as a whole file, and as the pickle of a sound archive, since a
// checksum would stop nearly every changed pickle.
#include "../tensor/files/archive.h"
#include "input.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string bytes(reinterpret_cast<const char*>(data), size);
  if (bytes.starts_with('\x80')) {
    bytes = test::zipOf(
        {{"a/data.pkl", bytes}, {"a/data/0", std::string(48, '\1')}, {"a/data/1", std::string(24, '\xFF')}});
  }
  const std::string path = fuzz::fileWith(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  fuzz::attempt([&] {
    for (const auto& [name, tensor] : wick::loadTensors(path)) {
      if (tensor.nElement() < 1000) (void)tensor.clone();  // a view must lie in its storage
    }
  });
  return 0;
}
