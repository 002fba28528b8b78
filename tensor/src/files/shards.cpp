// Hugging Face's sharded weights: an index {"weight_map": {"a tensor's name": "its file", ...}} beside the files.
#include "files/formats.h"

#include <wick/detail/json.h>
#include <wick/detail/text.h>

#include <set>

namespace wick {
namespace {

using detail::excerpt;

/// The names of the tensors that each file should have. A file that is spelled in two ways comes once.
struct Shard {
  std::string spelling;
  std::set<std::string> names;
};

std::map<std::filesystem::path, Shard> readShardIndex(const std::filesystem::path& path) {
  const InputFile file(path);
  require(file.size() <= kLongestShardIndex, "it has ", file.size(), " bytes, and the limit for an index is ",
          kLongestShardIndex);
  const detail::Json index = detail::parseJson(detail::decodeText(file.read(0, file.size())), "it");
  const auto map = index.find("weight_map");
  require(map != index.end() && map->is_object(), "it has no object \"weight_map\"");
  std::map<std::string, std::set<std::string>> bySpelling;
  for (const auto& [name, shard] : map->items()) {
    if (!shard.is_string()) fail("the file of tensor ", excerpt(name), " is not text");
    bySpelling[shard.get<std::string>()].insert(name);
  }
  std::map<std::filesystem::path, Shard> shards;
  for (auto& [spelling, names] : bySpelling) {
    Shard& shard = shards[detail::fileBeside(path, spelling)];
    shard.spelling = spelling;
    shard.names.merge(names);
  }
  return shards;
}

template <class Read>
auto readingShard(const std::string& spelling, const Read& read) try {
  return read();
} catch (const Error& error) {
  fail("shard ", excerpt(spelling), ": ", error.what());
}

void addShard(const std::filesystem::path& path, const Shard& shard, detail::StoredTensors& all, Metadata& metadata) {
  using detail::Format;
  require(detail::formatOf(path) != Format::ShardIndex, "it is an index itself");
  Metadata own;
  const bool pickled = detail::requireFormat(path, {Format::Safetensors, Format::PyTorch}) == Format::PyTorch;
  const detail::StoredTensors tensors = pickled ? openPyTorch(path, own) : detail::openSafetensors(path, own);
  metadata.merge(own);
  for (const std::string& name : shard.names) {
    if (!tensors.contains(name)) fail("it lacks tensor ", excerpt(name), ", which the index puts there");
  }
  for (const auto& [name, stored] : tensors) {
    if (shard.names.contains(name)) {
      all[name] = {stored.sizes, stored.dtype,
                   [read = stored.read, spelling = shard.spelling] { return readingShard(spelling, read); },
                   stored.mayBeRefused};
    } else {
      metadata[detail::kSkippedPrefix + name] = "the index does not list it for " + shard.spelling;
    }
  }
}

}  // namespace

detail::StoredTensors openShards(const std::filesystem::path& index, Metadata& metadata) {
  detail::StoredTensors tensors;
  for (const auto& shard : readShardIndex(index)) {
    readingShard(shard.second.spelling, [&] { addShard(shard.first, shard.second, tensors, metadata); });
  }
  return tensors;
}

}  // namespace wick
