// The layout of a code image. Equal text is stored once.
#include "interp/compiler/image_writer.h"

#include <algorithm>
#include <cstddef>

#include "interp/syntax/syntax_error.h"

namespace stockade::py::compiler {
namespace {

using Kind = ConstantImage::Kind;
using LiteralKind = ast::Literal::Kind;

constexpr size_t kPayload = offsetof(ConstantImage, text);

bool looks_like_name(std::string_view text) {
  constexpr size_t kLongest = 4096;
  return text.size() <= kLongest && std::ranges::all_of(text, [](char c) {
           return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                  c == '_';
         });
}

Kind kind_of(const ast::Literal& literal, bool holds_names) {
  // In the order of LiteralKind.
  constexpr Kind kKinds[] = {Kind::None, Kind::False,  Kind::True,  Kind::Ellipsis,
                             Kind::Int,  Kind::BigInt, Kind::Float, Kind::Complex,
                             Kind::Str,  Kind::Bytes,  Kind::Tuple, Kind::FrozenSet};
  Kind kind = kKinds[static_cast<size_t>(literal.kind)];
  return kind == Kind::Str && (holds_names || looks_like_name(literal.text)) ? Kind::Name : kind;
}

}  // namespace

ImageWriter::ImageWriter(Workspace& workspace)
    : workspace_(workspace), bytes_(workspace), text_offsets_(workspace), ranges_(workspace) {
  bytes_.reserve(1024);
  reserve(sizeof(CodeImage), alignof(CodeImage));  // for the root
}

uint32_t ImageWriter::add_inner_code(const Draft& draft) {
  size_t place = reserve(sizeof(CodeImage), alignof(CodeImage));
  write_code(place, draft);
  return place;
}

ByteView ImageWriter::finish(const Draft& root) {
  write_code(0, root);
  reserve(0, 8);
  return bytes_.span();
}

size_t ImageWriter::reserve(size_t bytes, size_t alignment) {
  size_t start = (bytes_.size() + alignment - 1) & ~(alignment - 1);
  if (start + bytes > INT32_MAX) {
    throw_syntax_error(workspace_, {1, 0, 1, 0}, "compiled code is larger than 2 GiB");
  }
  bytes_.resize(start + bytes);
  return start;
}

void ImageWriter::point(size_t field, size_t target, size_t count) {
  at<ImageArray<char>>(field) = {static_cast<int32_t>(target - field),
                                 static_cast<uint32_t>(count)};
}

template <class T>
size_t ImageWriter::add_array(size_t field, size_t count) {
  size_t start = reserve(count * sizeof(T), alignof(T));
  point(field, start, count);
  return start;
}

template <class T>
void ImageWriter::copy_array(size_t field, Span<const T> items) {
  size_t start = add_array<T>(field, items.size());
  std::ranges::copy(items, reinterpret_cast<T*>(bytes_.begin() + start));
}

void ImageWriter::write_text(size_t field, std::string_view text) {
  uint32_t& offset = text_offsets_[text];
  if (offset != 0) return point(field, offset, text.size());
  copy_array<char>(field, {text.data(), text.size()});
  offset = bytes_.size() - text.size();
}

void ImageWriter::write_code(size_t place, const Draft& draft) {
  at<CodeImage>(place) = draft.header;
  write_text(place + offsetof(CodeImage, name), draft.name);
  write_text(place + offsetof(CodeImage, qualified_name), draft.qualified_name);

  size_t item =
      add_array<VariableImage>(place + offsetof(CodeImage, variables), draft.variables.size());
  for (const Draft::Variable& variable : draft.variables) {
    workspace_.poll();
    at<VariableImage>(item).flags = variable.flags;
    write_text(item + offsetof(VariableImage, name), variable.name);
    item += sizeof(VariableImage);
  }

  Span<const ConstantPool::Entry> constants = draft.constants.entries();
  item = add_array<ConstantImage>(place + offsetof(CodeImage, constants), constants.size());
  for (const ConstantPool::Entry& constant : constants) {
    if (constant.code_offset == 0) {
      write_constant(item, constant.literal, constant.holds_names);
    } else {
      at<ConstantImage>(item).kind = Kind::Code;
      point(item + kPayload, constant.code_offset, 1);
    }
    item += sizeof(ConstantImage);
  }
  write_steps(place, draft);
}

void ImageWriter::write_steps(size_t place, const Draft& draft) {
  size_t count = draft.steps.size();
  size_t instructions = add_array<Instruction>(place + offsetof(CodeImage, instructions), count);
  size_t positions = add_array<PositionImage>(place + offsetof(CodeImage, positions), count);
  ranges_.clear();
  for (uint32_t index = 0; index < count; ++index) {
    workspace_.poll();
    const Step& step = draft.steps[index];
    at<Instruction>(instructions + index * sizeof(Instruction)) = step.instruction;
    at<PositionImage>(positions + index * sizeof(PositionImage)) = step.position;
    if (step.handler == kNoHandler) continue;
    if (index > 0 && draft.steps[index - 1].handler == step.handler) {
      ++ranges_.back().end;
    } else {
      const Draft::Handler& handler = draft.handlers[step.handler];
      ranges_.push({index, index + 1, handler.target, handler.exception});
    }
  }
  copy_array<HandlerImage>(place + offsetof(CodeImage, handlers), ranges_.span());
  copy_array<uint16_t>(place + offsetof(CodeImage, register_lists), draft.register_lists.span());
  copy_array<uint32_t>(place + offsetof(CodeImage, live_temporaries),
                       draft.live_temporaries.span());
}

void ImageWriter::write_constant(size_t place, const ast::Literal& literal, bool holds_names) {
  workspace_.poll();
  at<ConstantImage>(place).kind = kind_of(literal, holds_names);
  switch (literal.kind) {
    case LiteralKind::Int:
      at<ConstantImage>(place).integer = literal.integer;
      break;
    case LiteralKind::Float:
      at<ConstantImage>(place).real = literal.real;
      break;
    case LiteralKind::Complex:
      copy_array<double>(place + kPayload, {literal.real, literal.imaginary});
      break;
    case LiteralKind::BigInt:
    case LiteralKind::Str:
    case LiteralKind::Bytes:
      write_text(place + kPayload, literal.text);
      break;
    case LiteralKind::Tuple:
    case LiteralKind::FrozenSet: {
      workspace_.check_stack();
      size_t next = add_array<ConstantImage>(place + kPayload, literal.items.size());
      for (const ast::Literal& item : literal.items) {
        write_constant(next, item, holds_names);
        next += sizeof(ConstantImage);
      }
      break;
    }
    default:
      break;
  }
}

}  // namespace stockade::py::compiler
