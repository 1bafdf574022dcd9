// _random: the Mersenne Twister MT19937, seeded so that it gives the same numbers as CPython.
#include "interp/host/host.h"
#include "interp/objects/module.h"
#include "interp/objects/numbers/limbs.h"

namespace stockade::py {
namespace {

constexpr size_t kWords = 624;
constexpr unsigned kWordBits = 32;

struct Random : Object {
  static Type klass;

  // Null until a seed is given or the first number is drawn. So workers that are forked after
  // `import random` share no state.
  uint32_t* words;
  size_t unread;  // at the end of `words`

  void twist() {
    constexpr size_t kMiddle = 397;
    auto step = [this](size_t at, size_t following, size_t middle) {
      uint32_t joined = (words[at] & 0x80000000) | (words[following] & 0x7FFFFFFF);
      words[at] = words[middle] ^ joined >> 1 ^ (-(joined & 1) & 0x9908B0DF);
    };
    for (size_t at = 0; at < kWords - kMiddle; ++at) step(at, at + 1, at + kMiddle);
    for (size_t at = kWords - kMiddle; at < kWords - 1; ++at)
      step(at, at + 1, at + kMiddle - kWords);
    step(kWords - 1, 0, kMiddle - 1);
    unread = kWords;
  }

  uint32_t next() {
    if (unread == 0) [[unlikely]]
      twist();
    uint32_t word = words[kWords - unread--];
    word ^= word >> 11;
    word ^= word << 7 & 0x9D2C5680;
    word ^= word << 15 & 0xEFC60000;
    return word ^ word >> 18;
  }
};

void seed_with_key(Vm& vm, Random& self, Span<const uint32_t> key) {
  Span<uint32_t> words = allocate_array<uint32_t>(vm, kWords);
  auto spread = [&](size_t at) { return words[at - 1] ^ words[at - 1] >> 30; };
  words[0] = 19650218;
  for (uint32_t at = 1; at < kWords; ++at) words[at] = 1812433253 * spread(at) + at;
  uint32_t at = 1;
  auto mix = [&](uint32_t factor, uint32_t addend) {
    words[at] = (words[at] ^ spread(at) * factor) + addend;
    if (++at < kWords) return;
    words[0] = words.back();
    at = 1;
  };
  for (size_t step = 0; step < kWords || step < key.size(); ++step) {
    vm.poll_at(step);
    mix(1664525, key[step % key.size()] + static_cast<uint32_t>(step % key.size()));
  }
  for (size_t step = 1; step < kWords; ++step) mix(1566083941, -at);
  words[0] = 0x80000000;
  self.words = words.data();
  self.unread = 0;
}

[[gnu::noinline]] Status seed_from_host(Vm& vm, Random& self) {
  uint32_t key[16];
  int64_t outcome = vm.host->random({reinterpret_cast<uint8_t*>(key), sizeof key});
  vm.poll();
  if (outcome < 0) return raise_os_error(vm, static_cast<int>(-outcome));
  seed_with_key(vm, self, key);
  return {};
}

Status ensure_seeded(Vm& vm, Random& self) {
  return self.words != nullptr ? Status() : seed_from_host(vm, self);
}

Status seed(Vm& vm, Random& self, OrNone<Value> source) {
  if (!source.given) {
    self.words = nullptr;
    return {};
  }
  Value number = is_int(source.value)
                     ? source.value
                     : make_unsigned_int(vm, static_cast<uint64_t>(TRY(hash(vm, source.value))));
  IntView view(number);
  size_t size = (int_bit_length(number) + kWordBits - 1) / kWordBits;
  if (size == 0) {
    seed_with_key(vm, self, {0U});
  } else {
    seed_with_key(vm, self, {reinterpret_cast<const uint32_t*>(view.limbs.data()), size});
  }
  return {};
}

Random* random_new(Vm& vm, Type& cls, Args) { return make<Random>(vm, cls); }

Result<double> random_fraction(Vm& vm, Random& self) {
  TRY(ensure_seeded(vm, self));
  int64_t high = self.next() >> 5;
  return static_cast<double>(high << 26 | self.next() >> 6) * 0x1p-53;
}

Result<Value> getrandbits(Vm& vm, Random& self, int64_t bits) {
  if (bits < 0) return raise(vm, exc::ValueError, "number of bits must be non-negative");
  if (bits > INT32_MAX)
    return raise(vm, exc::OverflowError, "Python int too large to convert to C int");
  if (bits == 0) return kZero;
  TRY(ensure_seeded(vm, self));
  if (bits <= kWordBits) return Value::small(self.next() >> (kWordBits - bits));
  size_t size = (bits + kWordBits - 1) / kWordBits;
  IntBuilder result(vm, (size + 1) / 2);
  Span<uint32_t> words(reinterpret_cast<uint32_t*>(result.data()), size);
  for (size_t at = 0; at < size; ++at) {
    vm.poll_at(at);
    words[at] = self.next();
  }
  words.back() >>= size * kWordBits - bits;
  return result.finish();
}

Result<Tuple*> getstate(Vm& vm, Random& self) {
  TRY(ensure_seeded(vm, self));
  Tuple* state = Tuple::blank(vm, kWords + 1);
  for (size_t at = 0; at < kWords; ++at) state->at(at) = Value::small(self.words[at]);
  state->at(kWords) = Value::small(static_cast<int64_t>(kWords - self.unread));
  return state;
}

Status setstate(Vm& vm, Random& self, Value argument) {
  Tuple* state = try_as<Tuple>(argument);
  if (state == nullptr) return raise(vm, exc::TypeError, "state vector must be a tuple");
  if (state->size() != kWords + 1)
    return raise(vm, exc::ValueError, "state vector is the wrong size");
  Span<uint32_t> words = allocate_array<uint32_t>(vm, kWords);
  for (size_t at = 0; at < kWords; ++at) {
    uint64_t word = 0;
    if (!is_int(state->at(at))) return raise(vm, exc::TypeError, "an integer is required");
    if (!int_to_uint64(state->at(at), word)) {
      return raise(vm, exc::OverflowError,
                   int_sign(state->at(at)) < 0
                       ? "can't convert negative value to unsigned int"
                       : "Python int too large to convert to C unsigned long");
    }
    words[at] = static_cast<uint32_t>(word);
  }
  auto position = static_cast<size_t>(TRY(to_int64_argument(vm, state->at(kWords))));
  if (position > kWords) return raise(vm, exc::ValueError, "invalid state");
  self.words = words.data();
  self.unread = kWords - position;
  return {};
}

constexpr Member kMembers[] = {
    constructor<random_new>(),
    method<seed>("__init__"),
    method<seed>("seed"),
    method<random_fraction>("random"),
    method<getrandbits>("getrandbits"),
    method<getstate>("getstate"),
    method<setstate>("setstate"),
};

Type Random::klass{{
    .name = "_random.Random",
    .layout = layout_of<Random>(),
    .flags = kSubclassable,
    .members = kMembers,
    .doc = "A generator of pseudo-random numbers, with a state of its own.",
}};

const NativeModule kModule("_random", {}, [](Vm& vm, Module& module) {
  module.add(vm, Random::klass);
  return Status();
});

}  // namespace
}  // namespace stockade::py
