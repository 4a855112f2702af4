/* The sandbox that every Lua script runs in. */
#include "core/base/memory.h"
#include "core/script/host.h"
#include "tests/support/unit.h"

static const struct script_limits LIMITS = { .instructions = 100000,
                                             .memory_bytes = 8 << 20,
                                             .processor_ms = 100 };

static void run_text(lua_State *lua, void *text)
{
    script_compile(lua, "test", text);
    lua_call(lua, 0, 0);
}

static bool run(const char *text, struct error *err)
{
    struct script_host *host = script_host_new(LIMITS, 1);
    bool ok = script_run(host, run_text, (void *)text, err);

    script_host_free(host);
    return ok;
}

static void expect_fault(const char *text, const char *part)
{
    struct error err;

    assert_false(run(text, &err));
    assert_contains(err.message, part);
}

TEST(scripts_see_exactly_the_allowed_globals)
{
    expect_fault("local names = {}\n"
                 "for name in pairs(_ENV) do names[#names + 1] = name end\n"
                 "table.sort(names)\n"
                 "error('<' .. table.concat(names, ' ') .. '>')",
                 "<assert error ipairs math next pairs pcall print select setmetatable string "
                 "table tonumber tostring type utf8>");
    expect_fault("(''):dump()", "method 'dump'");
}

TEST(errors_name_file_and_line)
{
    expect_fault("\nlocal = 1", "test.lua:2:");
    expect_fault("\n\nerror('no sun')", "test.lua:3: no sun");
    expect_fault("\nerror({})", "test.lua:2: raised a table");
    expect_fault("\nerror('no sun', 0)", "test.lua:2: no sun");
}

TEST(an_endless_loop_is_stopped_even_inside_pcall)
{
    expect_fault("while true do end", "test.lua:1: ran for more than 100000 instructions");
    expect_fault("while true do pcall(function() while true do end end) end", "instructions");
}

TEST(memory_is_capped)
{
    expect_fault("local text = 'x' for _ = 1, 40 do text = text .. text end",
                 "test.lua:1: needs more than 8 MB");
}

TEST(loops_that_no_count_of_instructions_sees_are_stopped_at_their_line)
{
    static const char *const loops[] = {
        "\nstring.rep('', 1 << 50)",
        "\nlocal _ = (''):rep(1 << 50)",
        "\ntable.move({}, 1, 1 << 50, 2)",
        "\ntable.insert(setmetatable({}, { __len = function() return 1 << 50 end }), 1, 0)",
        "\nstring.find(('a'):rep(80), ('a*'):rep(40) .. 'b')",
        "\nstring.find(('a'):rep(2000000), ('a'):rep(1000000) .. 'b', 1, true)",
        "\nwhile true do pcall(string.rep, '', 1 << 24) end",
    };

    for (size_t i = 0; i < COUNT_OF(loops); i++) {
        expect_fault(loops[i], "test.lua:2: ran for more than 0.1 s");
    }
}

TEST(there_are_no_message_handlers_or_coroutines_to_loop_in)
{
    expect_fault("xpcall(error, function() while true do end end)", "global 'xpcall'");
    expect_fault("coroutine.wrap(function() while true do end end)()", "global 'coroutine'");
}

TEST(catching_the_memory_error_gains_a_script_nothing)
{
    expect_fault("local kept = {}\n"
                 "for i = 1, 100 do pcall(function() kept[i] = ('x'):rep(1 << 20) .. i end) end\n"
                 "error(kept[9] and 'has 9 MB' or 'has less')",
                 "has less");
}

TEST(pairs_goes_in_the_same_order_every_time)
{
    expect_fault("local seen, a, b = '', { id = 0.5 }, { id = 7 }\n"
                 "local all = { z = 'z', y = 'y', [b] = 'b', [a] = 'a', [3] = '3', x = 'x' }\n"
                 "for _, value in pairs(all) do seen, all.z = seen .. value, nil end\n"
                 "error('<' .. seen .. '>')",
                 "<a3bxy>");
}

TEST(finalizers_and_bytecode_are_refused)
{
    expect_fault("setmetatable({}, { __gc = function() while true do end end })", "__gc");
    expect_fault(LUA_SIGNATURE, "binary chunk");
}

TEST(a_file_saved_on_windows_runs)
{
    struct error err;

    assert_succeeds(run("\xEF\xBB\xBFlocal a = 1\r\nassert(a == 1)\r\n", &err), err);
}

TEST(each_run_has_a_fresh_budget)
{
    struct script_host *host = script_host_new(LIMITS, 1);
    struct error err;

    for (int i = 0; i < 3; i++) {
        assert_succeeds(script_run(host, run_text, "for _ = 1, 60000 do end", &err), err);
    }
    script_host_free(host);
}

static void run_after_inner_script(lua_State *lua, void *text)
{
    expect_fault("string.rep('', 1 << 50)", "ran for more than 0.1 s");
    run_text(lua, text);
}

/* In a sky trial, a model runs inside a policy. */
TEST(a_script_that_runs_inside_another_leaves_it_its_own_time_limit)
{
    struct script_host *host = script_host_new(LIMITS, 1);
    struct error err;

    assert_succeeds(script_run(host, run_after_inner_script, "local _ = 1", &err), err);
    assert_false(script_run(host, run_after_inner_script, "\nstring.rep('', 1 << 50)", &err));
    assert_contains(err.message, "test.lua:2: ran for more than 0.1 s");
    script_host_free(host);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scripts_see_exactly_the_allowed_globals),
        cmocka_unit_test(errors_name_file_and_line),
        cmocka_unit_test(an_endless_loop_is_stopped_even_inside_pcall),
        cmocka_unit_test(memory_is_capped),
        cmocka_unit_test(loops_that_no_count_of_instructions_sees_are_stopped_at_their_line),
        cmocka_unit_test(there_are_no_message_handlers_or_coroutines_to_loop_in),
        cmocka_unit_test(catching_the_memory_error_gains_a_script_nothing),
        cmocka_unit_test(pairs_goes_in_the_same_order_every_time),
        cmocka_unit_test(finalizers_and_bytecode_are_refused),
        cmocka_unit_test(a_file_saved_on_windows_runs),
        cmocka_unit_test(each_run_has_a_fresh_budget),
        cmocka_unit_test(a_script_that_runs_inside_another_leaves_it_its_own_time_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
