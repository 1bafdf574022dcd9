// Lua 5.4 as a guest: the same arena, watchdog, confinement and controller as Python has.
//
// Lua looks at the Interrupt only between its own instructions, and not in finalizers. A program
// that stalls elsewhere, in a pattern for instance, is left to the controller's backstop.
#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <lua.hpp>
#include <optional>

#include "allocator/arena.h"
#include "allocator/pages/faults.h"
#include "limits/watchdog.h"
#include "sandbox/worker/worker.h"

namespace {

using namespace stockade;
using namespace stockade::sandbox;

constexpr int kInstructionsPerPoll = 1000;

class LuaGuest : public Guest {
 public:
  void prepare(Link& link) override {
    link_ = &link;
    link.attach(&interrupt_);
    arena_.emplace(link.job().limits.memory_bytes);
    confine_fault_reports();
  }

  Ending run(Link& link) override {
    const Limits& limits = link.job().limits;
    Watchdog watchdog(interrupt_);
    watchdog.arm({.cpu = static_cast<Nanoseconds>(limits.cpu.count()),
                  .time = static_cast<Nanoseconds>(limits.time.count())});
    lua_State* lua = lua_newstate(allocate, this);
    if (lua == nullptr) return ending(Status::kMemory, "not enough memory");
    lua_sethook(lua, poll, LUA_MASKCOUNT, kInstructionsPerPoll);
    lua_pushcfunction(lua, run_program);
    const int result = lua_pcall(lua, 0, 0, 0);
    if (result == LUA_OK) return ending(Status::kOk, nullptr);
    // error("not enough memory") also gives LUA_ERRMEM.
    return ending(result == LUA_ERRMEM && was_refused_ ? Status::kMemory : Status::kError,
                  lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "(not a string)");
  }

 private:
  static LuaGuest& of(lua_State* lua) {
    void* self = nullptr;
    lua_getallocf(lua, &self);
    return *static_cast<LuaGuest*>(self);
  }

  Ending ending(Status status, const char* message) const {
    Ending ending{.status = status, .peak_memory_bytes = arena_->ledger().peak(Resource::Memory)};
    if (message != nullptr) ending.error = {"LuaError", message};
    return ending;
  }

  static void* allocate(void* guest, void* old_block, size_t old_size, size_t size) {
    auto& self = *static_cast<LuaGuest*>(guest);
    void* block = size == 0 ? nullptr : self.arena_->try_allocate(size);
    if (size != 0 && block == nullptr) {
      self.was_refused_ = true;
      return nullptr;
    }
    if (block != nullptr && old_block != nullptr) {
      std::memcpy(block, old_block, std::min(old_size, size));
    }
    self.arena_->free(old_block);
    return block;
  }

  // Ends the run on the spot, because pcall could catch an error.
  static void poll(lua_State* lua, lua_Debug* where) {
    LuaGuest& self = of(lua);
    const auto stop_if = [&](Interrupt::Reason reason, Status status, const char* message) {
      if ((self.interrupt_.pending() & reason) != 0)
        self.link_->finish(self.ending(status, message));
    };
    stop_if(Interrupt::kCpu, Status::kCpu, "out of CPU time");
    stop_if(Interrupt::kTime, Status::kWall, "out of time");
    stop_if(Interrupt::kOutput, Status::kOutput, "too much output");
    stop_if(Interrupt::kKeyboard, Status::kError, "interrupted");
  }

  static int64_t check(lua_State* lua, int64_t result) {
    poll(lua, nullptr);
    if (result < 0) luaL_error(lua, "%s", strerrordesc_np(static_cast<int>(-result)));
    return result;
  }

  static std::string_view text_at(lua_State* lua, int index) {
    size_t size = 0;
    const char* text = luaL_checklstring(lua, index, &size);
    return {text, size};
  }

  static int print(lua_State* lua) {
    const int count = lua_gettop(lua);
    luaL_Buffer line;
    luaL_buffinit(lua, &line);
    for (int i = 1; i <= count; ++i) {
      if (i > 1) luaL_addchar(&line, '\t');
      luaL_tolstring(lua, i, nullptr);
      luaL_addvalue(&line);
    }
    luaL_addchar(&line, '\n');
    luaL_pushresult(&line);
    for (std::string_view rest = text_at(lua, -1); !rest.empty();) {
      rest.remove_prefix(check(lua, of(lua).link_->write(1, rest)));
    }
    return 0;
  }

  // readfile(path): the content of a file in the controller's virtual tree.
  static int read_file(lua_State* lua) {
    Link& link = *of(lua).link_;
    const int64_t file =
        check(lua, link.call({Operation::kOpen, {O_RDONLY}, {text_at(lua, 1)}}).result);
    luaL_Buffer content;
    luaL_buffinit(lua, &content);
    int64_t count = 0;
    do {
      luaL_addsize(&content, count);
      auto* space = reinterpret_cast<uint8_t*>(luaL_prepbuffsize(&content, kLargestTransfer));
      count = link.read(static_cast<int>(file), {space, kLargestTransfer});
    } while (count > 0);
    link.call({Operation::kClose, {file}});
    check(lua, count);
    luaL_pushresult(&content);
    return 1;
  }

  static int run_program(lua_State* lua) {
    constexpr luaL_Reg kLibraries[] = {{LUA_GNAME, luaopen_base},
                                       {LUA_COLIBNAME, luaopen_coroutine},
                                       {LUA_MATHLIBNAME, luaopen_math},
                                       {LUA_STRLIBNAME, luaopen_string},
                                       {LUA_TABLIBNAME, luaopen_table}};
    for (const luaL_Reg& library : kLibraries) luaL_requiref(lua, library.name, library.func, 1);
    // Two would open real files, and the third accepts bytecode, which Lua does not verify.
    for (const char* name : {"dofile", "loadfile", "load"}) {
      lua_pushnil(lua);
      lua_setglobal(lua, name);
    }
    lua_register(lua, "print", print);
    lua_register(lua, "readfile", read_file);
    const std::string& source = of(lua).link_->job().program;
    if (luaL_loadbufferx(lua, source.data(), source.size(), "=code", "t") != LUA_OK) lua_error(lua);
    lua_call(lua, 0, 0);
    return 0;
  }

  Link* link_ = nullptr;
  Interrupt interrupt_;
  std::optional<Arena> arena_;
  bool was_refused_ = false;
};

}  // namespace

int main() {
  LuaGuest guest;
  worker_main(guest);
}
