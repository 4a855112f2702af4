#include "tests/support/stubs.h"

#include "core/base/file.h"
#include "core/base/text.h"
#include "tests/support/unit.h"

static const char CHECKER[] =
    "local function declared(owners)\n"
    "  local names = {}\n"
    "  for owner in owners:gmatch('%S+') do\n"
    "    local class = stubs:match('@class ' .. owner .. '%f[%W](.-)\\n\\n') or ''\n"
    "    for name in class:gmatch('@field ([%w_]+)') do names[name] = true end\n"
    "    for name in stubs:gmatch('function ' .. owner .. '[.:]([%w_]+)') do names[name] = true "
    "end\n"
    "  end\n"
    "  assert(next(names), 'the stubs have no ' .. owners)\n"
    "  return names\n"
    "end\n"
    "local function check(owners, value)\n"
    "  local names = declared(owners)\n"
    "  for name in pairs(names) do assert(value[name] ~= nil, 'only declared: ' .. name) end\n"
    "  for name in pairs(value) do assert(names[name], 'not declared: ' .. name) end\n"
    "end\n";

char *stubs_script(const char *stubs_path, const char *body)
{
    struct buffer stubs = { 0 };
    struct error err;

    assert_succeeds(file_read(stubs_path, 1 << 20, &stubs, &err), err);
    char *script = text_format("local stubs = [==[%s]==]\n%s%s", stubs.data, CHECKER, body);
    buffer_free(&stubs);
    return script;
}
