// Reads an ELF symbol table.
#include "sandbox/profile/symbols.h"

#include <cxxabi.h>
#include <elf.h>

#include <cstring>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <vector>

namespace stockade::sandbox {
namespace {

template <class T>
std::vector<T> read_array(std::ifstream& file, uint64_t offset, uint64_t count) {
  std::vector<T> items(count);
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(items.data()), static_cast<std::streamsize>(count * sizeof(T)));
  return items;
}

std::string without(std::string text, std::string_view part) {
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at)) {
    text.erase(at, part.size());
  }
  return text;
}

// Drops the return type and the parameters, also of a function that is a template's argument.
std::string shorten(std::string name) {
  if (const size_t inner = name.find("<&("); inner != std::string::npos) {
    name = name.substr(0, inner) + "<&" + shorten(name.substr(inner + 3)) + ">(";
  }
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < name.size(); ++i) {
    const bool in_operator = depth == 0 && name.substr(start, i - start).contains("operator");
    if (depth == 0 && name[i] == '(') return name.substr(start, i - start);
    if (in_operator) continue;
    if (depth == 0 && name[i] == ' ') start = i + 1;
    if (name[i] == '<') ++depth;
    if (name[i] == '>') --depth;
  }
  return name;
}

}  // namespace

Symbols::Symbols(const std::string& executable) {
  std::ifstream file(executable, std::ios::binary);
  const auto header = read_array<Elf64_Ehdr>(file, 0, 1).front();
  if (!file || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
      header.e_ident[EI_CLASS] != ELFCLASS64) {
    throw std::runtime_error("cannot read the symbols of '" + executable + "'");
  }
  uint64_t base = UINT64_MAX;
  for (const auto& segment : read_array<Elf64_Phdr>(file, header.e_phoff, header.e_phnum)) {
    if (segment.p_type == PT_LOAD) base = std::min(base, segment.p_vaddr);
  }
  const auto sections = read_array<Elf64_Shdr>(file, header.e_shoff, header.e_shnum);
  for (const Elf64_Shdr& table : sections) {
    if (table.sh_type != SHT_SYMTAB) continue;
    const Elf64_Shdr& strings = sections.at(table.sh_link);
    const auto names = read_array<char>(file, strings.sh_offset, strings.sh_size);
    const uint64_t count = table.sh_size / sizeof(Elf64_Sym);
    for (const auto& symbol : read_array<Elf64_Sym>(file, table.sh_offset, count)) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0) continue;
      functions_.try_emplace(symbol.st_value - base, symbol.st_size, &names.at(symbol.st_name));
    }
  }
}

std::string Symbols::function_at(uint64_t offset) const {
  const auto after = functions_.upper_bound(offset);
  if (after == functions_.begin()) return {};
  const auto& [start, function] = *std::prev(after);
  if (offset - start >= function.size) return {};
  // libstdc++'s demangler does not know clang's mark for an `auto` template parameter.
  const std::string mangled = without(function.mangled_name, "TnDa");
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!demangled || !mangled.starts_with("_Z")) return function.mangled_name;
  return shorten(without(demangled.get(), "(anonymous namespace)::"));
}

}  // namespace stockade::sandbox
