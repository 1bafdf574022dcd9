// libedit gets its keys through the controller, so Ctrl-C and the backstop work while it waits.
#include "cli/line_editor.h"

#include <histedit.h>

#include <clocale>
#include <cwchar>
#include <memory>

#ifdef STOCKADE_SANITIZE
// el_end does not free the text that a key is bound to.
extern "C" [[gnu::visibility("default")]] const char* __lsan_default_suppressions() {
  return "leak:wcsdup";
}
#endif

namespace stockade::cli {
namespace {

constexpr int kHistoryLines = 1000;

class Editor {
 public:
  Editor() {
    std::setlocale(LC_CTYPE, "C.UTF-8");  // what the jail reads, whatever the user's locale
    editor_ = el_init("stockade", stdin, stderr, stderr);
    history_ = history_init();
    CHECK(editor_ != nullptr && history_ != nullptr);
    HistEvent event;
    history(history_, &event, H_SETSIZE, kHistoryLines);
    history(history_, &event, H_SETUNIQUE, 1);
    el_set(editor_, EL_CLIENTDATA, this);
    el_set(editor_, EL_EDITOR, "emacs");
    el_set(editor_, EL_HIST, history, history_);
    el_set(editor_, EL_PROMPT, prompt_of);
    el_set(editor_, EL_GETCFN, next_key);
    el_set(editor_, EL_BIND, "-s", "^I", "    ", nullptr);
    el_set(editor_, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    el_set(editor_, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
    el_set(editor_, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  }
  Editor(const Editor&) = delete;
  Editor& operator=(const Editor&) = delete;
  ~Editor() {
    el_end(editor_);
    history_end(history_);
  }

  sandbox::Result<std::string> edit(std::string_view prompt, const sandbox::KeyReader& read) {
    prompt_ = prompt;
    read_ = &read;
    error_ = 0;
    int count = 0;
    el_set(editor_, EL_PREP_TERM, 1);  // before the prompt shows, or quick keys are echoed twice
    const char* text = el_gets(editor_, &count);
    if (text == nullptr || error_ != 0) {
      std::fputc('\n', stderr);
      return error_ != 0 ? sandbox::Result<std::string>(sandbox::fail(error_)) : "";
    }
    std::string line = text;
    if (line.find_first_not_of(" \n") != std::string::npos) {
      HistEvent event;
      history(history_, &event, H_ENTER, line.substr(0, line.find('\n')).c_str());
    }
    return line;
  }

 private:
  static Editor& of(EditLine* editor) {
    void* self = nullptr;
    el_get(editor, EL_CLIENTDATA, &self);
    return *static_cast<Editor*>(self);
  }

  static char* prompt_of(EditLine* editor) { return of(editor).prompt_.data(); }

  // 1 with a key, 0 at the end of input, and -1 on failure. Invalid bytes are skipped.
  static int next_key(EditLine* editor, wchar_t* key) {
    Editor& self = of(editor);
    for (std::mbstate_t state{};;) {
      char byte = 0;
      const sandbox::Result<size_t> count = (*self.read_)({&byte, 1});
      if (!count) self.error_ = count.error();
      if (count != 1) return count ? 0 : -1;
      const size_t used = std::mbrtowc(key, &byte, 1, &state);
      if (used <= 1) return 1;
      if (used == static_cast<size_t>(-1)) state = {};
    }
  }

  EditLine* editor_;
  History* history_;
  std::string prompt_;
  const sandbox::KeyReader* read_ = nullptr;
  int error_ = 0;
};

}  // namespace

sandbox::LineEditor make_line_editor() {
  return [editor = std::make_shared<Editor>()](std::string_view prompt,
                                               const sandbox::KeyReader& read) {
    return editor->edit(prompt, read);
  };
}

}  // namespace stockade::cli
