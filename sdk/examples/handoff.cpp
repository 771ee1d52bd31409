// `/handoff TASK` starts a new session, with a first prompt that carries over what this one has found out.
#include <piso/plugin.hpp>

using namespace piso::sdk;

class Handoff {
 public:
  explicit Handoff(Host host) : host_(host) {
    host.commands().add("handoff", "Go on with a task in a new session",
                        [this](const CommandRun& run) { hand_off(run.arguments); });
  }

 private:
  void hand_off(const std::string& task) const {
    if (task.empty()) throw Error("say what comes next: /handoff TASK");
    const Session session = host_.session();
    if (!session.wait_until_idle()) return;

    const Json reply = host_.models().complete(
        {.system_prompt = "Write the first message for a colleague who takes over and has not seen this conversation. "
                          "Give the decisions, the files that matter, and then the task.",
         .messages = {user_message(transcript() + "The task that comes next: " + task)}});
    if (reply["stopReason"] == "aborted") return;
    if (reply["stopReason"] != "stop") throw Error(reply["errorMessage"].string("the model did not finish"));

    // The prompt goes to the editor, so that the user can correct it before it is sent.
    if (session.start_new(session.info().file)) host_.ui().set_editor_text(text_of(reply["content"]));
  }

  std::string transcript() const {
    std::string text;
    for (const Json& message : host_.session().messages()) {
      text += message["role"].string() + ": " + message["summary"].string(text_of(message["content"])) + "\n\n";
    }
    if (text.empty()) throw Error("this session has nothing to hand over yet");
    return text;
  }

  Host host_;
};

PISO_PLUGIN(Handoff, "1.0.0", "Hands a task over to a new session")
