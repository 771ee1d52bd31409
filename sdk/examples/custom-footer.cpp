// A footer of one line in the place of piso's own. `/footer` switches between the two.
#include <piso/plugin.hpp>

using namespace piso::sdk;

class CustomFooter {
 public:
  explicit CustomFooter(Host host) {
    host.ui().set_footer([this](const View& view) { return is_on_ ? Lines{footer_line(view.subject)} : Lines(); });
    host.commands().add("footer", "Switch between the two footers", [this, ui = host.ui()](const CommandRun&) {
      is_on_ = !is_on_;
      ui.redraw();
    });
  }

 private:
  static Line footer_line(const Json& facts) {
    const Json usage = facts["usage"];
    Line line{{.text = ' ' + facts["model"].string() + ' ', .color = "black", .background = "cyan"},
              {.text = ' ' + std::to_string(usage["totalTokens"].integer()) + " tokens", .dim = true}};
    if (facts["branch"]) line.push_back({" on " + facts["branch"].string(), "success"});
    for (const auto& [key, status] : facts["statuses"].members()) line.push_back({" | " + status.string(), "accent"});
    return line;
  }

  bool is_on_ = true;
};

PISO_PLUGIN(CustomFooter, "1.0.0", "Draws its own footer")
