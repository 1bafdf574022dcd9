// ImageWriter: lays finished drafts out in one block, inner code before the code that holds it.
#pragma once

#include "interp/compiler/draft.h"
#include "interp/compiler/hash_index.h"

namespace stockade::py::compiler {

class ImageWriter {
 public:
  explicit ImageWriter(Workspace& workspace);

  // Returns the offset for ConstantPool::add_code.
  uint32_t add_inner_code(const Draft& draft);
  ByteView finish(const Draft& root);

 private:
  // The block moves as it grows, so a place in it is an offset.
  template <class T>
  T& at(size_t offset) {
    return *reinterpret_cast<T*>(bytes_.span().window(offset, sizeof(T)).data());
  }
  size_t reserve(size_t bytes, size_t alignment);
  void point(size_t field, size_t target, size_t count);
  // Makes the ImageArray at `field` refer to `count` new items, and returns where they are.
  template <class T>
  size_t add_array(size_t field, size_t count);
  template <class T>
  void copy_array(size_t field, Span<const T> items);

  void write_code(size_t place, const Draft& draft);
  void write_steps(size_t place, const Draft& draft);
  void write_constant(size_t place, const ast::Literal& literal, bool holds_names);
  void write_text(size_t field, std::string_view text);

  Workspace& workspace_;
  Array<uint8_t> bytes_;
  TextMap<uint32_t> text_offsets_;
  Array<HandlerImage> ranges_;
};

}  // namespace stockade::py::compiler
