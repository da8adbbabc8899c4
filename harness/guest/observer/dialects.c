/* As much of Anthropic's Messages API, OpenAI's Responses API and Google's Gemini API as it takes
 * to stream one tool call, and to find its result in the next request. */
#include "harness/guest/observer/talk.h"

#include "common/support/text.h"

#define LAST_WORDS "Done."
#define MODEL_NAME "scripted"

/* A result is a string, or a list of parts. */
static void append_content(const json_t *content, struct buffer *text)
{
    buffer_append(text, text_of(content), json_string_length(content));
    EACH (part, content)
        append_content(get_member(part, "text"), text);
}

static bool find_in_messages(const json_t *request, const char *id, struct buffer *text,
                             bool *is_error)
{
    EACH (message, get_member(request, "messages")) {
        const json_t *block = find_by(get_member(message, "content"), "tool_use_id", id);
        if (!block)
            continue;
        append_content(get_member(block, "content"), text);
        *is_error = get_flag(block, "is_error");
        return true;
    }
    return false;
}

static json_t *answer_messages(const char *id, const json_t *tool)
{
    AUTO_FREE char *input = json_dumps(get_member(tool, "input"), JSON_COMPACT);
    json_t *block = tool ? pack_value("{s:s, s:s, s:s, s:{}}", "type", "tool_use", "id", id, "name",
                                      get_text(tool, "name"), "input")
                         : pack_value("{s:s, s:s}", "type", "text", "text", "");
    json_t *delta =
        tool ? pack_value("{s:s, s:s?}", "type", "input_json_delta", "partial_json", input)
             : pack_value("{s:s, s:s}", "type", "text_delta", "text", LAST_WORDS);
    json_t *events = json_array();
    push(events, pack_value("{s:s, s:{s:o, s:s, s:s, s:s, s:[], s:{s:i, s:i}}}", "type",
                            "message_start", "message", "id", make_format("msg_%s", id), "type",
                            "message", "role", "assistant", "model", MODEL_NAME, "content", "usage",
                            "input_tokens", 1, "output_tokens", 1));
    push(events, pack_value("{s:s, s:i, s:o}", "type", "content_block_start", "index", 0,
                            "content_block", block));
    push(events,
         pack_value("{s:s, s:i, s:o}", "type", "content_block_delta", "index", 0, "delta", delta));
    push(events, pack_value("{s:s, s:i}", "type", "content_block_stop", "index", 0));
    push(events,
         pack_value("{s:s, s:{s:s}, s:{s:i}}", "type", "message_delta", "delta", "stop_reason",
                    tool ? "tool_use" : "end_turn", "usage", "output_tokens", 1));
    push(events, pack_value("{s:s}", "type", "message_stop"));
    return events;
}

/* This API does not say whether a call failed, so none counts as having worked. */
static bool find_in_responses(const json_t *request, const char *id, struct buffer *text,
                              bool *is_error)
{
    EACH (item, get_member(request, "input")) {
        if (!member_is(item, "call_id", id) || !text_ends(get_text(item, "type"), "_output"))
            continue;
        append_content(get_member(item, "output"), text);
        *is_error = true;
        return true;
    }
    return false;
}

/* A tool whose input is plain text is a custom one. */
static json_t *response_item(const char *id, const json_t *tool)
{
    if (!tool)
        return pack_value("{s:s, s:s, s:[{s:s, s:s}]}", "type", "message", "role", "assistant",
                          "content", "type", "output_text", "text", LAST_WORDS);
    bool is_custom = json_is_string(get_member(tool, "input"));
    AUTO_FREE char *arguments = json_dumps(get_member(tool, "input"), JSON_COMPACT);
    return pack_value("{s:s, s:s, s:s, s:s?}", "type",
                      is_custom ? "custom_tool_call" : "function_call", "call_id", id, "name",
                      get_text(tool, "name"), is_custom ? "input" : "arguments",
                      is_custom ? get_text(tool, "input") : arguments);
}

static json_t *answer_responses(const char *id, const json_t *tool)
{
    json_auto_t *response = pack_value("{s:o}", "id", make_format("resp_%s", id));
    return pack_value("[{s:s, s:O}, {s:s, s:o}, {s:s, s:O}]", "type", "response.created",
                      "response", response, "type", "response.output_item.done", "item",
                      response_item(id, tool), "type", "response.completed", "response", response);
}

/* An agent may put the tool's name before a call's id. */
static bool find_in_contents(const json_t *request, const char *id, struct buffer *text,
                             bool *is_error)
{
    EACH (content, get_member(request, "contents")) {
        EACH (part, get_member(content, "parts")) {
            if (!text_ends(text_of(get_at(part, "functionResponse/id")), id))
                continue;
            const json_t *response = get_at(part, "functionResponse/response");
            append_content(get_member(response, "output"), text);
            append_content(get_member(response, "error"), text);
            *is_error = true; /* a tool that failed may say so in its "output" */
            return true;
        }
    }
    return false;
}

static json_t *answer_contents(const char *id, const json_t *tool)
{
    json_t *part = tool ? pack_value("{s:{s:s, s:s, s:O}}", "functionCall", "id", id, "name",
                                     get_text(tool, "name"), "args", get_member(tool, "input"))
                        : pack_value("{s:s}", "text", LAST_WORDS);
    return pack_value("[{s:[{s:{s:s, s:[o]}, s:s}]}]", "candidates", "content", "role", "model",
                      "parts", part, "finishReason", "STOP");
}

const struct dialect *dialect_for(const char *path)
{
    static const struct dialect dialects[] = {
        {"/v1/messages", find_in_messages, answer_messages},
        {"/v1/responses", find_in_responses, answer_responses},
        {":streamGenerateContent", find_in_contents, answer_contents},
    };
    for (size_t i = 0; i < COUNT(dialects); i++)
        if (text_ends(path, dialects[i].path_end))
            return &dialects[i];
    return NULL;
}
