// Lets the model ask the user to pick, with a component and a renderer of the plugin's own.
#include <piso/plugin.hpp>

using namespace piso::sdk;

class Question {
 public:
  explicit Question(Host host) : ui_(host.ui()) {
    host.tools().add(
        {.name = "question",
         .description = "Ask the user to choose between options",
         .parameters = Json::parse(R"({"type": "object", "required": ["question", "options"], "properties": {
                          "question": {"type": "string"},
                          "options": {"type": "array", "items": {"type": "string"}, "minItems": 2, "maxItems": 9}}})"),
         .run = [this](const ToolRun& run) {
           const auto answer = ask(run.arguments["question"].string(), run.arguments["options"].strings());
           return answer ? ToolOutput("The user chose: " + *answer) : ToolOutput::error("The user did not answer.");
         }});
    ui_.add_renderer(Rendered::ToolCall, "question", [](const View& view) {
      return Lines{{{"asks ", "muted"}, {.text = view.subject["question"].string(), .bold = true}}};
    });
  }

 private:
  std::optional<std::string> ask(const std::string& question, const std::vector<std::string>& options) const {
    std::optional<std::string> answer;
    const auto render = [&](int /*width*/) {
      Lines lines{{{.text = question, .bold = true}}};
      for (const std::string& option : options) {
        lines.push_back({{std::to_string(lines.size()) + ") ", "accent"}, {option}});
      }
      return lines;
    };
    const auto handle_key = [&](const Key& key) {
      for (std::size_t index = 0; index < options.size(); ++index) {
        if (key.text == std::to_string(index + 1)) answer = options[index];
      }
      return !answer && key.name != "escape";
    };
    // Only the terminal can show a component; an RPC client gets a plain dialog.
    return ui_.show({render, handle_key}) ? answer : ui_.select(question, options);
  }

  Ui ui_;
};

PISO_PLUGIN(Question, "1.0.0", "Lets the model ask a multiple-choice question")
