// CLI11 checks and collects the flags. It never sees the other words: it would split a prompt like `[a,b]`, and it
// knows neither pi's `-ne` nor piso's rule for what counts as a subcommand.
#include "cli/command_line.hpp"

#include <algorithm>
#include <span>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/error.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "cli/help.hpp"
#include "cli/host_flags.hpp"

namespace piso {
namespace {

/// A prompt may begin with a dash, as a list item does; a flag's name has no blank in it.
bool looks_like_flag(std::string_view word) {
  return word.size() > 1 && word.starts_with('-') && word.substr(0, word.find('=')).find_first_of(" \n") == word.npos;
}

class Parser {
 public:
  Parser(const Vocabulary& vocabulary, const Path& cwd, const Warn& warn) : vocabulary_(vocabulary), warn_(warn) {
    app_.set_help_flag();
    for (const HostFlag& flag : host_flags()) {
      declare(std::string(flag.name), !flag.value.empty(),
              [this, &flag, &cwd](const std::string& value) { flag.apply(line_, value, cwd); });
    }
    for (const char* other : {"--session", "--continue", "--resume"}) {
      app_.get_option("--fork")->excludes(other);
      app_.get_option("--session-id")->excludes(other);
    }
    app_.get_option("--fork")->excludes("--no-session");
    declare_all(vocabulary.flags, line_.plugin_flags);
    warn_of_taken_subcommands();
  }

  CommandLine parse(std::span<const std::string> arguments) && {
    for (pending_ = arguments; !pending_.empty();) {
      const std::string& word = take();
      if (word == "--") {
        while (!pending_.empty()) line_.words.push_back(take());
      } else if (looks_like_flag(word)) {
        read_flag(word);
      } else {
        read_word(word);
      }
    }
    try {
      std::ranges::reverse(flags_);  // As CLI11 takes them.
      app_.parse(flags_);
    } catch (const CLI::ParseError& error) {
      throw Error("{}", error.what());
    }
    if (app_.count("--provider") > 0 && app_.count("--model") == 0 && !is_auth()) {
      throw Error("--provider requires --model");
    }
    if (app_.count("--help") > 0) {
      line_.help = line_.subcommand ? subcommand_help(*line_.subcommand) : program_help(vocabulary_);
    }
    return std::move(line_);
  }

 private:
  /// pi's `auth` has its own use for two of the host's flags.
  bool is_auth() const { return line_.subcommand && line_.subcommand->name == "auth"; }

  const std::string& take() {
    const std::string& word = pending_.front();
    pending_ = pending_.subspan(1);
    return word;
  }

  void declare(const std::string& name, bool takes_value, std::function<void(const std::string&)> apply) {
    if (!takes_value) {
      app_.add_flag_callback(name, [apply = std::move(apply)] { apply({}); });
      return;
    }
    const auto apply_each = [apply = std::move(apply)](CLI::results_t values) {
      // Newer releases of CLI11 add this mark of their own after a lone "{}".
      if (values == CLI::results_t{"{}", "%%"}) values.pop_back();
      std::ranges::for_each(values, apply);
      return true;
    };
    app_.add_option(name, CLI::callback_t(apply_each))->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }

  void declare_all(const std::vector<FlagSpec>& flags, FlagValues& values) {
    for (const FlagSpec& flag : flags) {
      try {
        declare("--" + flag.name, flag.takes_value, [this, &values, flag](const std::string& value) {
          if (&values == &line_.subcommand_flags && flag.takes_value) note_repeat(flag.name, value);
          values[flag.name] = flag.takes_value ? value : "true";
        });
      } catch (const CLI::ConstructionError&) {
        warn_(fmt::format("the flag --{} of the plugin {} is ignored: the name is taken or invalid", flag.name,
                          flag.plugin));
      }
    }
  }

  /// From its second use on, `NAME[]` has all values of a flag. Between them is a zero byte, which no argument holds.
  void note_repeat(const std::string& name, const std::string& value) {
    FlagValues& values = line_.subcommand_flags;
    if (!values.contains(name)) return;
    const std::string list_name = name + "[]";
    if (!values.contains(list_name)) values[list_name] = values.at(name);
    values[list_name] += '\0' + value;
  }

  void warn_of_taken_subcommands() const {
    const auto& all = vocabulary_.subcommands;
    for (auto subcommand = all.begin(); subcommand != all.end(); ++subcommand) {
      if (std::ranges::find(all, subcommand->name, &SubcommandSpec::name) == subcommand) continue;
      warn_(fmt::format("the subcommand {} of the plugin {} is ignored: the name is taken", subcommand->name,
                        subcommand->plugin));
    }
  }

  void read_word(const std::string& word) {
    const auto named = std::ranges::find(vocabulary_.subcommands, word, &SubcommandSpec::name);
    if (std::exchange(subcommand_may_follow_, false) && named != vocabulary_.subcommands.end()) {
      line_.subcommand = *named;
      declare_all(named->flags, line_.subcommand_flags);
    } else {
      line_.words.push_back(word);
    }
  }

  void read_flag(const std::string& word) {
    const std::size_t equals = word.find('=');
    const std::string name = long_name(word.substr(0, equals));
    const CLI::Option* option = name.starts_with("--") ? app_.get_option_no_throw(name) : nullptr;
    if (option == nullptr) return pass_unknown(name);
    if (name == "--print") subcommand_may_follow_ = false;

    if (word == "--api-key" && is_auth() && (pending_.empty() || looks_like_flag(pending_.front()))) {
      line_.wants_api_key = true;
      return;
    }

    flags_.push_back(name);
    if (option->get_items_expected_min() == 0) {
      if (equals != word.npos) throw Error("{} takes no value", name);
    } else {
      flags_.push_back(equals != word.npos ? word.substr(equals + 1) : take_value(name));
    }
  }

  std::string take_value(const std::string& name) {
    const auto flag = std::ranges::find(host_flags(), name, &HostFlag::name);
    const bool optional = flag != host_flags().end() && flag->value.starts_with('[');
    if (optional && (pending_.empty() || looks_like_flag(pending_.front()))) return {};
    if (pending_.empty()) throw Error("{} needs a value", name);
    return take();
  }

  static std::string long_name(const std::string& name) {
    if (name == "-l") return "--local";  // Of pi's subcommands.
    const auto flag = std::ranges::find(host_flags(), name, &HostFlag::short_name);
    return flag != host_flags().end() ? std::string(flag->name) : name;
  }

  void pass_unknown(const std::string& name) {
    // The next word may be its value.
    subcommand_may_follow_ = false;
    if (name.starts_with("--")) line_.plugins.unknown_flags.push_back(name.substr(2));
    if (!vocabulary_.complete && !line_.subcommand) return;
    std::vector<std::string> known;
    for (const CLI::Option* option : app_.get_options()) known.push_back(option->get_name());
    const auto meant = nearest_spelling(name, known);
    throw Error("unknown flag {}; {}", name, meant ? fmt::format("did you mean {}?", *meant) : "see piso --help");
  }

  const Vocabulary& vocabulary_;
  const Warn& warn_;
  CLI::App app_;
  CommandLine line_{.options = {.mode = Mode::Interactive}};
  std::span<const std::string> pending_;
  std::vector<std::string> flags_;  ///< In their long forms, each followed by its value.
  bool subcommand_may_follow_ = true;
};

}  // namespace

CommandLine parse_command_line(const std::vector<std::string>& arguments, const Vocabulary& vocabulary, const Path& cwd,
                               const Warn& warn) {
  return Parser(vocabulary, cwd, warn).parse(arguments);
}

}  // namespace piso
