// A Workspace on the test's own heap, and trees as text.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "interp/syntax/literal_text.h"
#include "interp/syntax/parser.h"
#include "interp/syntax/reflection.h"

namespace stockade::py {

class TestWorkspace final : public Workspace {
 public:
  struct OutOfStack {};

  void* allocate(size_t bytes) override {
    return blocks_.emplace_back(std::make_unique<char[]>(bytes)).get();
  }
  void poll() override { ++polls; }
  void check_stack() override {
    if (stack_start_ - static_cast<char*>(__builtin_frame_address(0)) > 4 << 20) throw OutOfStack();
  }
  bool warn(Warning kind, std::string_view message, SourceRange where) override {
    warnings.push_back(std::to_string(where.line) + ": " + std::string(message));
    return !warnings_are_errors;
  }

  size_t polls = 0;
  std::vector<std::string> warnings;
  bool warnings_are_errors = false;

 private:
  char* stack_start_ = static_cast<char*>(__builtin_frame_address(0));
  std::vector<std::unique_ptr<char[]>> blocks_;
};

// Writes Name(x Load), or Name@1:0-1:1(x Load) with positions. An absent field is `-`.
class TreeWriter {
 public:
  TreeWriter(Workspace& workspace, bool positions)
      : workspace_(workspace), positions_(positions), out_(workspace) {}

  std::string text_of(ast::Node* tree) {
    write(tree, {});
    return std::string(out_.view());
  }

 private:
  void write(ast::Node* node, ast::FieldType) {
    if (node == nullptr) return void(out_ << '-');
    const ast::NodeInfo& info = ast::info_of(node->node_kind);
    out_ << info.name;
    if (auto [line, column, end_line, end_column] = node->range;
        positions_ && has_position(info.type)) {
      out_ << '@' << line << ':' << column << '-' << end_line << ':' << end_column;
    }
    out_ << '(';
    for (const ast::FieldInfo& field : info.fields) {
      if (&field != info.fields.begin()) out_ << ' ';
      ast::with_storage_of(field.type, [&]<class T>() { write_field<T>(*node, field); });
    }
    out_ << ')';
  }
  void write(uint8_t member, ast::FieldType type) { out_ << members_of(type)[member]; }
  void write(ast::Integer number, ast::FieldType) { out_ << number; }
  void write(std::string_view text, ast::FieldType) { out_ << (ast::present(text) ? text : "-"); }
  void write(const ast::Literal& value, ast::FieldType) { write_literal(workspace_, value, out_); }

  template <class T>
  void write_field(const ast::Node& node, const ast::FieldInfo& field) {
    if (!field.is_list()) return write(field.get<T>(node), field.type);
    out_ << '[';
    Span<T> items = field.get<Span<T>>(node);
    for (const T& item : items) {
      if (&item != items.begin()) out_ << ' ';
      write(item, field.type);
    }
    out_ << ']';
  }

  Workspace& workspace_;
  bool positions_;
  TextBuffer out_;
};

}  // namespace stockade::py
