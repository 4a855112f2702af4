#include "tests/support/report_ledger.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

/* A vehicle begins to save a result within this time. */
enum { SAVE_DELAY_MS = 1200 };

static void note(void *context, const char *kind, const char *text)
{
    struct report_ledger *ledger = context;

    if (strcmp(kind, "decision") == 0 && strstr(text, ".lua starts")) {
        ledger->first_of_run = ledger->count;
    }
    if (strcmp(kind, "measurement") != 0 && strcmp(kind, "shot") != 0) {
        return;
    }
    ledger->entries =
        memory_grow(ledger->entries, &ledger->capacity, ledger->count + 1, sizeof *ledger->entries);

    struct ledger_entry *entry = &ledger->entries[ledger->count];
    *entry = (struct ledger_entry){ .time_ms = *ledger->now_ms };
    text_copy(entry->text, sizeof entry->text, text);
    ledger->entries[ledger->first_of_run].is_single =
        ledger->count++ == ledger->first_of_run && strcmp(kind, "measurement") == 0;
}

struct vehicle_observer report_ledger_observer(struct report_ledger *ledger)
{
    return (struct vehicle_observer){ .note = note, .context = ledger, .omits_telemetry = true };
}

void report_ledger_note_idle_disk(struct report_ledger *ledger)
{
    ledger->saved_ms = *ledger->now_ms - SAVE_DELAY_MS;
}

void report_ledger_note_kill(struct report_ledger *ledger)
{
    for (size_t i = ledger->count; i > 0 && ledger->entries[i - 1].time_ms >= ledger->saved_ms;
         i--) {
        ledger->entries[i - 1].may_be_lost = true;
    }
}
