// A to-do list for the model. It lives in the session, so it survives a restart and follows /tree and /fork.
#include <piso/plugin.hpp>

using namespace piso::sdk;

class Todo {
 public:
  explicit Todo(Host host) : host_(host) {
    host.tools().add({.name = "todo",
                      .description = "Add an item to your to-do list or tick one off, and see the list",
                      .parameters = Json::parse(R"({"type": "object", "properties": {
                          "add": {"type": "string"}, "done": {"type": "string", "description": "An item's text"}}})"),
                      .run = [this](const ToolRun& run) { return change(run.arguments); }});
    host.on<event::SessionStart>([this](auto&) { show(); });
    host.on<event::SessionTree>([this](auto&) { show(); });
  }

 private:
  std::vector<std::string> items() const {
    const std::vector<Json> entries = host_.session().custom_entries("todo");
    return entries.empty() ? std::vector<std::string>() : entries.back()["data"].strings();
  }

  ToolOutput change(const Json& arguments) const {
    std::vector<std::string> list = items();
    if (const auto item = arguments["add"].optional_string()) list.push_back(*item);
    if (const auto item = arguments["done"].optional_string(); item && std::erase(list, *item) == 0) {
      return ToolOutput::error("The list has no such item: " + Json(list).dump());
    }
    host_.session().append_entry("todo", list);
    show();
    return Json(list).dump();
  }

  void show() const {
    Lines lines;
    for (const std::string& item : items()) lines.push_back({{"☐ ", "accent"}, {item}});
    host_.ui().set_widget("todo", lines);
  }

  Host host_;
};

PISO_PLUGIN(Todo, "1.0.0", "A to-do list that is kept in the session")
