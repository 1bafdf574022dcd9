// Symbols: the names of the functions in a worker's executable.
//
// A confined worker cannot open its own file, so it sends offsets and the controller names them.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace stockade::sandbox {

class Symbols {
 public:
  // Throws std::runtime_error if `executable` is not a 64-bit ELF file.
  explicit Symbols(const std::string& executable);

  // The qualified name, without parameters, of the function that holds the byte at `offset` from
  // the start of the loaded image. Empty if there is none.
  std::string function_at(uint64_t offset) const;

 private:
  struct Function {
    uint64_t size;
    std::string mangled_name;
  };

  std::map<uint64_t, Function> functions_;
};

}  // namespace stockade::sandbox
