/* What the scripted model says in each API, and how it finds the result of a call. */
#include "harness/guest/observer/talk.h"
#include "tests/support/support.h"

#define MESSAGES "/v1/messages"
#define RESPONSES "/v1/responses"
#define CONTENTS "/v1beta/models/any:streamGenerateContent"
#define TOOL "{'name': 'shell', 'input': {'command': 'echo \\'a b\\''}}"

/* The result of call-2, after "error: " unless it counts as having worked. */
static const char *result_in(const char *path, const char *request)
{
    AUTO_BUFFER struct buffer text = {.limit = KIB};
    bool is_error = false;
    if (!dialect_for(path)->find_result(parse(request), "call-2", &text, &is_error))
        return text.size ? "text without a result" : "none";
    return FORMAT("%s%s", is_error ? "error: " : "", buffer_text(&text));
}

static const json_t *answer(const char *path, const char *tool)
{
    return kept(dialect_for(path)->answer("call-2", tool ? parse(tool) : NULL));
}

static const json_t *in_event(const json_t *events, const char *type, const char *path)
{
    return get_at(find_by(events, "type", type), path);
}

static void assert_is_the_input(const json_t *text)
{
    cr_assert(
        json_equal(kept(json_loads(text_of(text), 0, NULL)), get_member(parse(TOOL), "input")),
        "%s", text_of(text));
}

Test(dialects, only_the_end_of_a_path_chooses_one)
{
    cr_assert_eq(dialect_for("/proxy" MESSAGES), dialect_for(MESSAGES));
    cr_assert_null(dialect_for(MESSAGES "/count_tokens"));
    cr_assert_null(dialect_for("/v1beta/models/any:generateContent"));
    cr_assert_null(dialect_for(""));
}

Test(dialects, a_message_has_the_result_of_its_own_call_as_a_string_or_in_parts)
{
#define AFTER_ANOTHER(block)                                                                       \
    "{'messages': [{'content': 'call-2'}, {'content': [{'type': 'tool_use', 'id': 'call-2'}]},"    \
    " {'content': [{'tool_use_id': 'call-20', 'content': 'other', 'is_error': true}" block "]}]}"
    assert_text(result_in(MESSAGES, AFTER_ANOTHER("")), "none");
    assert_text(result_in(MESSAGES, AFTER_ANOTHER(", {'tool_use_id': 'call-2', 'content': 'a'}")),
                "a");
    assert_text(
        result_in(MESSAGES, AFTER_ANOTHER(", {'tool_use_id': 'call-2', 'is_error': true, 'content':"
                                          " [{'text': 'a'}, {'type': 'image'}, {'text': 'b'}]}")),
        "error: ab");
}

Test(dialects, a_response_s_output_is_not_its_call_and_never_counts_as_having_worked)
{
#define AFTER_THE_CALL(item)                                                                       \
    "{'input': [{'type': 'function_call', 'call_id': 'call-2'},"                                   \
    " {'type': 'function_call_output', 'call_id': 'call-1', 'output': 'other'}" item "]}"
    assert_text(result_in(RESPONSES, AFTER_THE_CALL("")), "none");
    assert_text(
        result_in(RESPONSES,
                  AFTER_THE_CALL(
                      ", {'type': 'function_call_output', 'call_id': 'call-2', 'output': 'a'}")),
        "error: a");
    assert_text(
        result_in(RESPONSES, AFTER_THE_CALL(", {'type': 'custom_tool_call_output', 'call_id': "
                                            "'call-2', 'output': [{'text': 'b'}]}")),
        "error: b");
}

Test(dialects, a_function_s_response_may_have_the_tool_s_name_before_its_id)
{
#define WITH_ID(id)                                                                                \
    "{'contents': [{'parts': [{'functionCall': {'id': 'call-2'}}]}, {'parts': [{'text': 'x'},"     \
    " {'functionResponse': {'id': '" id "', 'response': {'output': 'a', 'error': 'b'}}}]}]}"
    assert_text(result_in(CONTENTS, WITH_ID("call-2")), "error: ab");
    assert_text(result_in(CONTENTS, WITH_ID("shell_call-2")), "error: ab");
    assert_text(result_in(CONTENTS, WITH_ID("call-20")), "none");
}

Test(dialects, a_request_of_another_shape_has_no_result)
{
    EACH (path, kept(split_words(MESSAGES " " RESPONSES " " CONTENTS))) {
        assert_text(result_in(text_of(path), "[]"), "none");
        assert_text(result_in(text_of(path), "{'messages': 1, 'input': 'call-2', 'contents': {}}"),
                    "none");
        assert_text(result_in(text_of(path),
                              "{'messages': [null], 'input': [[]], 'contents': [{'parts': [3]}]}"),
                    "none");
    }
}

Test(dialects, a_message_streams_one_call_or_ends_the_turn)
{
    const json_t *call = answer(MESSAGES, TOOL);
    const char *order = "";
    EACH (event, call)
        order = FORMAT("%s%s ", order, get_text(event, "type"));
    assert_text(order, "message_start content_block_start content_block_delta content_block_stop "
                       "message_delta message_stop ");
    cr_assert(
        json_equal(in_event(call, "content_block_start", "content_block"),
                   parse("{'type': 'tool_use', 'id': 'call-2', 'name': 'shell', 'input': {}}")));
    assert_is_the_input(in_event(call, "content_block_delta", "delta/partial_json"));
    assert_text(text_of(in_event(call, "message_delta", "delta/stop_reason")), "tool_use");

    const json_t *end = answer(MESSAGES, NULL);
    assert_text(text_of(in_event(end, "content_block_delta", "delta/text")), "Done.");
    assert_text(text_of(in_event(end, "message_delta", "delta/stop_reason")), "end_turn");
}

static const json_t *item_for(const char *tool)
{
    const json_t *events = answer(RESPONSES, tool);
    assert_text(get_text(json_array_get(events, 2), "type"), "response.completed");
    return in_event(events, "response.output_item.done", "item");
}

Test(dialects, a_response_calls_a_function_or_a_custom_tool_or_ends_the_turn)
{
    assert_text(get_text(item_for(TOOL), "type"), "function_call");
    assert_is_the_input(get_member(item_for(TOOL), "arguments"));
    cr_assert(json_equal(item_for("{'name': 'patch', 'input': 'text'}"),
                         parse("{'type': 'custom_tool_call', 'call_id': 'call-2', 'name': 'patch', "
                               "'input': 'text'}")));
    assert_text(get_text(item_for(NULL), "type"), "message");
}

Test(dialects, a_candidate_has_one_part)
{
#define CANDIDATE(part)                                                                            \
    parse("[{'candidates': [{'content': {'role': 'model', 'parts': [" part                         \
          "]}, 'finishReason': 'STOP'}]}]")
    cr_assert(json_equal(
        answer(CONTENTS, "{'name': 'read', 'input': {'path': 'a'}}"),
        CANDIDATE("{'functionCall': {'id': 'call-2', 'name': 'read', 'args': {'path': 'a'}}}")));
    cr_assert(json_equal(answer(CONTENTS, NULL), CANDIDATE("{'text': 'Done.'}")));
}
