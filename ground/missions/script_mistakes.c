#include "ground/missions/script_mistakes.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

/* What Lua and the API say about wrong code. Any other error may be due to a sensor, the autopilot
 * or the place, and so may one that the script raises itself. */
static const char *const MISTAKES[] = {
    ": attempt to ",   ": bad argument #", ": 'for' ",           ": bad 'for' ",
    " has no option ", ": fly_to takes ",  ": fly_along takes ", ": circle takes ",
};

static bool is_in_file(const char *reason, const char *name)
{
    size_t length = strlen(name);

    return strncmp(reason, name, length) == 0 && strncmp(reason + length, ".lua:", 5) == 0;
}

/* Other files are left out because a sensor's driver runs only on some vehicles. */
static bool is_mistake(const char *protocol, const char *reason)
{
    for (size_t i = 0; i < COUNT_OF(MISTAKES); i++) {
        if (strstr(reason, MISTAKES[i])) {
            return is_in_file(reason, protocol) || is_in_file(reason, "flight");
        }
    }
    return false;
}

bool script_mistakes_note(struct script_mistakes *mistakes, const char *protocol,
                          uint32_t edition_label, const char *reason)
{
    if (!is_mistake(protocol, reason)) {
        return false;
    }
    bool is_repeat =
        mistakes->edition_label == edition_label && strcmp(mistakes->reason, reason) == 0;

    mistakes->edition_label = edition_label;
    text_copy(mistakes->reason, sizeof mistakes->reason, reason);
    return is_repeat;
}
