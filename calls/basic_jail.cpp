// Each public call, as an Entry for the core.
#include "calls/basic_jail.h"

#include "calls/jail_core.h"

namespace stockade {

struct Function::Handle {
  Handle(std::shared_ptr<JailCore> core, uint64_t id) : core(std::move(core)), id(id) {}
  Handle(const Handle&) = delete;
  ~Handle() { core->release(id); }

  std::shared_ptr<JailCore> core;
  uint64_t id;
};

Turn Function::call_encoded(std::string_view operands, const CallOptions& options,
                            bool wants_value) const {
  if (!handle_) return {.error = handle_.error()};
  const Handle& handle = **handle_;
  return handle.core->call({.kind = Entry::Kind::kOperate,
                            .action = Action::kCall,
                            .wants_value = wants_value,
                            .id = handle.id,
                            .data = operands},
                           options);
}

BasicJail& BasicJail::operator=(BasicJail&& other) noexcept {
  if (core_ != other.core_) close();
  core_ = std::move(other.core_);
  return *this;
}

BasicJail::~BasicJail() { close(); }

Turn BasicJail::run(std::string_view code, std::string_view inputs, const CallOptions& options) {
  return core_->call({.code = code, .data = inputs}, options);
}

Turn BasicJail::operate(Action action, uint64_t id, std::string_view operands,
                        const CallOptions& options) {
  return core_->call({.kind = Entry::Kind::kOperate, .action = action, .id = id, .data = operands},
                     options);
}

Function BasicJail::compile(std::string_view source, const CallLimits& limits) {
  Turn turn = core_->call({.kind = Entry::Kind::kCompile, .code = source}, {.limits = limits});
  if (turn.error) return Function(std::unexpected(*std::move(turn.error)));
  try {
    wire::Cursor cursor(turn.value);
    if (static_cast<wire::Tag>(cursor.byte() & ~wire::kKept) != wire::Tag::kGuestReference) {
      wire::Cursor::refuse("the source gave no function of the jail's own");
    }
    return Function(std::make_shared<const Function::Handle>(core_, cursor.reference().id));
  } catch (const wire::Malformed& error) {
    return Function(
        std::unexpected(CallError{CallStatus::kError, "TypeError", "TypeError", error.what()}));
  }
}

Expected<void> BasicJail::define_encoded(std::string_view name, HostFunction function) {
  wire::StringWriter inputs;
  inputs.begin(wire::Tag::kDict, 1);
  inputs.text(name);
  inputs.host_reference(
      {core_->add_function(std::move(function)), wire::Reference::kCallable, name});
  return value_as<void>(run("", inputs.view()));
}

void BasicJail::begin_arguments(TypedReader& operands, size_t count) {
  const size_t size = operands.begin_sequence();
  if (!operands.skip_none()) throw ConversionError("takes no keyword arguments");
  if (size == count + 1) return;
  throw ConversionError("takes " + std::to_string(count) + " positional argument" +
                        (count == 1 ? "" : "s") + ", not " + std::to_string(size - 1));
}

void BasicJail::release(uint64_t id) { core_->release(id); }
void BasicJail::cancel() { core_->cancel(); }
bool BasicJail::is_alive() const { return core_->is_alive(); }
Usage BasicJail::usage() const { return core_->usage(); }

void BasicJail::close() {
  if (core_) core_->close();
}

}  // namespace stockade
