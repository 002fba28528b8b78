#include "shared_checkpoint.h"

#include "module/archive_contents.h"

#include <wick/detail/message.h>
#include <wick/detail/storage.h>
#include <wick/tensor/factories.h>

#include <cstring>

namespace wick::mpi {
namespace {

constexpr const char* kRanksKey = "wick.ranks";
constexpr std::string_view kRankPrefix = "wick.rank.";

std::string_view bytesOf(const Tensor& host) {
  return {addressOf(host), static_cast<size_t>(host.nElement()) * elementSize(host.dtype())};
}

/// What comes before a tensor's name and elements, between ranks.
struct PackedHeader {
  size_t nameLength;
  int64_t dtype;
  Shape sizes;
};

std::string pack(const TensorMap& tensors) {
  std::string bytes;
  for (const auto& [name, tensor] : tensors) {
    const PackedHeader header{name.size(), static_cast<int64_t>(tensor.dtype()), tensor.sizes()};
    bytes.append(reinterpret_cast<const char*>(&header), sizeof(header)).append(name);
    bytes.append(bytesOf(tensor.to(Device::cpu()).contiguous()));
  }
  return bytes;
}

TensorMap unpack(const std::string& bytes) {
  TensorMap tensors;
  for (size_t at = 0; at < bytes.size();) {
    PackedHeader header{};
    std::memcpy(&header, &bytes[at], sizeof(header));
    at += sizeof(header);
    const Tensor& tensor = tensors[bytes.substr(at, header.nameLength)] = empty(header.sizes, DType(header.dtype));
    at += header.nameLength;
    at += bytes.copy(addressOf(tensor), bytesOf(tensor).size(), at);
  }
  return tensors;
}

TensorMap fromFirstRank(Channel& channel, const TensorMap& tensors) {
  if (channel.size == 1) return tensors;
  std::string bytes = channel.rank == 0 ? pack(tensors) : "";
  channel.broadcast(bytes);
  return channel.rank == 0 ? tensors : unpack(bytes);
}

/// A hash of each tensor.
TensorMap fingerprints(const TensorMap& tensors) {
  TensorMap marks;
  for (const auto& [name, tensor] : tensors)
    marks[name] = fromData({static_cast<int64_t>(std::hash<std::string>()(pack({{name, tensor}})))}, {});
  return marks;
}

/// Gives the generators among `tensors` that are to differ between ranks the seeds of this one.
void separateStreams(TensorMap& tensors, int rank, bool defaultGeneratorToo) {
  for (auto& [name, tensor] : tensors) {
    const bool ofModule = name.ends_with(".core") && name.find(".root.") != std::string::npos;
    if (!(ofModule || (defaultGeneratorToo && name == "wick.generator"))) continue;
    if (tensor.dtype() != DType::Int64 || tensor.nElement() == 0) continue;
    int64_t& seed = *tensor.data<int64_t>();
    seed = static_cast<int64_t>(seedOnRank(seed, rank));
  }
}

}  // namespace

void saveTogether(Channel& channel, const nn::Checkpoint& checkpoint, const std::filesystem::path& path) {
  TensorMap tensors;
  channel.failTogether([&] { tensors = nn::CheckpointAccess::collect(checkpoint); });
  if (channel.size > 1) {
    const TensorMap ownMarks = fingerprints(tensors);
    const TensorMap firstMarks = fromFirstRank(channel, ownMarks);
    TensorMap own;
    for (const auto& [name, mark] : ownMarks) {
      if (!firstMarks.contains(name) || bytesOf(firstMarks.at(name)) != bytesOf(mark))
        own[message(kRankPrefix, channel.rank, ".", name)] = tensors[name];
    }
    for (const std::string& bytes : channel.gather(pack(own))) tensors.merge(unpack(bytes));
    tensors[kRanksKey] = full({}, channel.size, DType::Int64);
  }
  channel.failTogether([&] {
    if (channel.rank == 0) nn::CheckpointAccess::write(checkpoint, std::move(tensors), path);
  });
}

bool loadTogether(Channel& channel, nn::Checkpoint& checkpoint, const std::filesystem::path& path) {
  TensorMap tensors;
  channel.failTogether([&] {
    if (channel.rank == 0) tensors = nn::CheckpointAccess::read(path);
  });
  tensors = fromFirstRank(channel, tensors);

  bool sameSize = false;
  channel.failTogether([&] {
    try {
      sameSize = channel.size == (tensors.contains(kRanksKey) ? tensors[kRanksKey].item() : 1);
      const std::string prefix = message(kRankPrefix, channel.rank, ".");
      for (const auto& [key, tensor] : TensorMap(tensors)) {
        if (!sameSize || !key.starts_with(prefix)) continue;
        const std::string name = key.substr(prefix.size());
        if (name.ends_with(nn::kUndefinedSuffix))
          tensors.erase(name.substr(0, name.size() - nn::kUndefinedSuffix.size()));
        tensors[name] = tensor;
      }
      if (!sameSize) separateStreams(tensors, channel.rank, tensors.contains(message(kRankPrefix, "1.wick.generator")));
      nn::CheckpointAccess::restore(checkpoint, std::move(tensors));
    } catch (const Error& error) {
      fail("cannot resume from ", path.string(), ": ", error.what());
    }
  });
  return sameSize;
}

}  // namespace wick::mpi
