// The table of algorithms, and SHAKE, of which Nettle has only part.
#include <nettle/sha3.h>

#include <algorithm>

#include "interp/modules/hashes/hash.h"

namespace stockade::py {
namespace {

struct Sponge {
  sha3_state state;
  size_t position;

  uint8_t* bytes() { return reinterpret_cast<uint8_t*>(state.a); }  // lanes are little-endian
};

void start_sponge(void* context) { *static_cast<Sponge*>(context) = {}; }

template <size_t kRate>
void absorb(void* context, size_t size, const uint8_t* data) {
  auto& sponge = *static_cast<Sponge*>(context);
  while (size != 0) {
    size_t count = std::min(size, kRate - sponge.position);
    uint8_t* into = sponge.bytes() + sponge.position;
    for (size_t i = 0; i < count; ++i) into[i] ^= data[i];
    data += count;
    size -= count;
    sponge.position = (sponge.position + count) % kRate;
    if (sponge.position == 0) sha3_permute(&sponge.state);
  }
}

constexpr const nettle_hash* kAlgorithms[] = {
    &nettle_md5,        &nettle_sha1,       &nettle_sha224,   &nettle_sha256,   &nettle_sha384,
    &nettle_sha512,     &nettle_sha3_224,   &nettle_sha3_256, &nettle_sha3_384, &nettle_sha3_512,
    &nettle_sha512_224, &nettle_sha512_256, &kShake128,       &kShake256,       &nettle_ripemd160,
    &kBlake2b,          &kBlake2s};

bool same_name(std::string_view given, std::string_view known) {
  auto skip_separator = [](std::string_view& name) {
    if (name.starts_with('-') || name.starts_with('_')) name.remove_prefix(1);
  };
  while (!given.empty() && !known.empty()) {
    char letter = given[0] >= 'A' && given[0] <= 'Z' ? static_cast<char>(given[0] | ' ') : given[0];
    if (letter != known[0]) return false;
    given.remove_prefix(1);
    known.remove_prefix(1);
    skip_separator(given);
    skip_separator(known);
  }
  return given.empty() && known.empty();
}

}  // namespace

const nettle_hash kShake128 = {"shake_128", sizeof(Sponge), 0, 168, start_sponge, absorb<168>, {}};
const nettle_hash kShake256 = {"shake_256", sizeof(Sponge), 0, 136, start_sponge, absorb<136>, {}};

void squeeze(Vm& vm, Digester& shake, Span<uint8_t> output) {
  auto& sponge = *reinterpret_cast<Sponge*>(shake.context);
  size_t rate = shake.algorithm->block_size;
  sponge.bytes()[sponge.position] ^= 0x1F;
  sponge.bytes()[rate - 1] ^= 0x80;
  for (size_t at = 0; at < output.size(); at += rate) {
    vm.poll();
    sha3_permute(&sponge.state);
    std::copy_n(sponge.bytes(), std::min(rate, output.size() - at), &output[at]);
  }
}

Span<const nettle_hash* const> all_algorithms() { return kAlgorithms; }

const nettle_hash* find_algorithm(const Str& name) {
  for (const nettle_hash* algorithm : kAlgorithms) {
    if (name.is_ascii() && same_name(name.raw(), algorithm->name)) return algorithm;
  }
  return nullptr;
}

Digester Digester::start(const nettle_hash& algorithm) {
  CHECK(algorithm.context_size <= kLargestContext && algorithm.block_size <= kLargestBlock);
  Digester digester{.algorithm = &algorithm, .digest_size = algorithm.digest_size, .context = {}};
  algorithm.init(digester.context);
  return digester;
}

void Digester::add(Vm& vm, ByteView bytes) {
  constexpr size_t kPiece = 64 << 10;
  for (size_t at = 0; at < bytes.size(); at += kPiece) {
    vm.poll();
    algorithm->update(context, std::min(kPiece, bytes.size() - at), &bytes[at]);
  }
}

ByteView Digester::finish(uint8_t (&digest)[kLongestDigest]) {
  CHECK(digest_size != 0 && digest_size <= kLongestDigest);
  algorithm->digest(context, digest_size, digest);
  return {digest, digest_size};
}

}  // namespace stockade::py
