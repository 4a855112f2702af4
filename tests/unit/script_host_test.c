#include "core/script/host.h"
#include "tests/unit/unit.h"

static const struct script_limits LIMITS = { .instructions = 100000, .memory_bytes = 2 << 20 };

static void run_text(lua_State *lua, void *text)
{
    if (!script_compile(lua, "=test.lua", text, strlen(text))) {
        lua_error(lua);
    }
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
    expect_fault("error({})", "raised a table");
}

TEST(an_endless_loop_is_stopped_even_inside_pcall)
{
    expect_fault("while true do end", "test.lua:1: ran for more than 100000 instructions");
    expect_fault("while true do pcall(function() while true do end end) end", "instructions");
}

TEST(memory_is_capped)
{
    expect_fault("local text = 'x' for _ = 1, 40 do text = text .. text end", "more than 2 MB");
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

    assert_false(script_run(host, run_text, "while true do end", &err));
    assert_succeeds(script_run(host, run_text, "for _ = 1, 50000 do end", &err), err);
    script_host_free(host);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scripts_see_exactly_the_allowed_globals),
        cmocka_unit_test(errors_name_file_and_line),
        cmocka_unit_test(an_endless_loop_is_stopped_even_inside_pcall),
        cmocka_unit_test(memory_is_capped),
        cmocka_unit_test(finalizers_and_bytecode_are_refused),
        cmocka_unit_test(a_file_saved_on_windows_runs),
        cmocka_unit_test(each_run_has_a_fresh_budget),
    };

    return cmocka_run_group_tests_name("script_host", tests, NULL, NULL);
}
