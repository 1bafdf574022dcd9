// An arena joins a ledger, a pooled slab space, and hardened blocks on that space.
#include "allocator/arena.h"

#include <bit>
#include <new>

#include "allocator/blocks/charged.h"
#include "allocator/pool.h"

namespace stockade {

struct Arena::Blocks {
  explicit Blocks(SlabSpace& space) : store(space), cache(store) {}

  BlockStore store;
  BlockCache cache;
};

class Arena::Payer {
 public:
  explicit Payer(Arena& arena) : arena_(arena) {}

  bool can_pay(size_t bytes) {
    if (arena_.is_failure_pending() && --arena_.allocations_until_failure_ == 0) return false;
    return bytes <= arena_.ledger_.remaining(Resource::Memory);
  }
  void pay(size_t bytes) { arena_.ledger_.record(Resource::Memory, bytes); }
  void refund(size_t bytes) { arena_.ledger_.refund(Resource::Memory, bytes); }
  void note_no_pages() {}

 private:
  Arena& arena_;
};

Arena::Arena(size_t limit, Ledger* parent) : ledger_(parent), slabs_(take_pooled_space(limit)) {
  if (slabs_ == nullptr) throw std::bad_alloc();
  set_limit(limit);
}

Arena::~Arena() {
  ledger_.refund(Resource::Memory, ledger_.usage(Resource::Memory));
  return_pooled_space(*slabs_);
}

void Arena::set_limit(size_t limit) {
  ledger_.set_limit(Resource::Memory, limit);
  slabs_->pages().set_limit(limit);
}

size_t Arena::bytes_held() const { return slabs_->pages().bytes_held(); }

void Arena::expect_to_fill(size_t bytes) { slabs_->pages().populate_prefix(pages_for(bytes)); }

Arena::Blocks& Arena::blocks() {
  if (blocks_ == nullptr) [[unlikely]] {
    blocks_ = new (slabs_->allocate_metadata(sizeof(Blocks))) Blocks(*slabs_);
  }
  return *blocks_;
}

void* Arena::try_allocate(size_t bytes, size_t alignment) {
  CHECK(std::has_single_bit(alignment));
  Payer payer(*this);
  return allocate_block(blocks().cache, payer, BlockPlan::of(bytes, alignment));
}

void* Arena::try_reallocate(void* block, size_t bytes) {
  if (block == nullptr) return try_allocate(bytes);
  Payer payer(*this);
  return reallocate_block(blocks().cache, payer, block, bytes);
}

void Arena::free(void* block) {
  if (block != nullptr) ledger_.refund(Resource::Memory, blocks().cache.free(block));
}

void* Arena::do_allocate(size_t bytes, size_t alignment) {
  void* block = try_allocate(bytes, alignment);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void Arena::do_deallocate(void* block, size_t bytes, size_t alignment) {
  ledger_.refund(Resource::Memory, blocks().cache.free(block, bytes));
}

void Arena::reset() {
  ledger_.refund(Resource::Memory, ledger_.usage(Resource::Memory));
  slabs_->reset();
  blocks_ = nullptr;
}

bool Arena::contains(const void* address) const {
  return slabs_->table().covers(address_of(address));
}

Span<std::byte> Arena::block_of(const void* address) const {
  Slab* slab = slabs_->slab_at(address);
  if (slab == nullptr) return {};
  if (slab->is_collected()) return slab->taken_cell_at(address);
  Block block(*slab, slab->index_of(address_of(address)), blocks_->store.secret());
  if (!block.is_live()) return {};
  size_t size = block.checked_size();
  bool is_inside = address == block.start() || address < block.start() + size;
  return is_inside ? Span(block.start(), size) : Span<std::byte>();
}

}  // namespace stockade
