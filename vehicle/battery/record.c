#include "vehicle/battery/record.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The time since a save is known from the autopilot's uptime, so saves need not be frequent. */
enum { SAVE_PERIOD_MS = 30000, RETRY_MS = 5000 };

/* The file is one line: the pack's name, and then these numbers. */
enum {
    START_WARNING,
    START,
    COUNTED,
    TIMED,
    VOLTAGE,
    SAG,
    RESTING,
    ENDURANCE,
    REPORTED,
    UPTIME,
    FLYING,
    VOLTAGE_MOVED,
    NUMBER_COUNT
};

static const double LARGEST_NUMBER = 1e7;

static bool parse_numbers(const char *text, double numbers[NUMBER_COUNT])
{
    for (size_t i = 0; i < NUMBER_COUNT; i++) {
        char *end;
        numbers[i] = strtod(text, &end);
        if (end == text || !(numbers[i] >= 0 && numbers[i] <= LARGEST_NUMBER)) {
            return false;
        }
        text = end;
    }
    return *text == '\n' && numbers[START_WARNING] < BATTERY_WARNING_COUNT &&
           numbers[START] <= 100 && numbers[ENDURANCE] >= 1;
}

bool pack_record_parse(const char *text, struct pack_record *record)
{
    size_t name_length = strcspn(text, " ");
    struct pack_name name;
    struct pack pack;
    struct error err;
    double numbers[NUMBER_COUNT];

    snprintf(name.text, sizeof name.text, "%.*s", (int)name_length, text);
    if (!pack_parse(name.text, &pack, &err) || !parse_numbers(text + name_length, numbers)) {
        return false;
    }
    *record = (struct pack_record){
        .pack = pack,
        .start_warning = (enum battery_warning)numbers[START_WARNING],
        .start_pct = numbers[START],
        .counted_pct = numbers[COUNTED],
        .timed_pct = numbers[TIMED],
        .voltage_pct = numbers[VOLTAGE],
        .sag_v = numbers[SAG],
        .resting_v = numbers[RESTING],
        .endurance_s = numbers[ENDURANCE],
        .reported_pct = numbers[REPORTED],
        .uptime_s = numbers[UPTIME],
        .is_flying = numbers[FLYING] > 0,
        .has_voltage_moved = numbers[VOLTAGE_MOVED] > 0,
    };
    return true;
}

static void compose_text(void *context)
{
    struct pack_record_file *file = context;
    const struct pack_record *record = file->record;

    snprintf(file->text, sizeof file->text, "%s %d %g %g %g %g %g %g %g %g %.1f %d %d\n",
             pack_name(record->pack).text, (int)record->start_warning, record->start_pct,
             record->counted_pct, record->timed_pct, record->voltage_pct, record->sag_v,
             record->resting_v, record->endurance_s, record->reported_pct, record->uptime_s,
             record->is_flying, record->has_voltage_moved);
}

static void write_text(void *context)
{
    struct pack_record_file *file = context;

    file->is_saved = file->store.save(file->store.context, file->text);
}

static void note_outcome(void *context)
{
    struct pack_record_file *file = context;

    file->has_failed = !file->is_saved;
}

void pack_record_file_open(struct pack_record_file *file, struct text_store store,
                           const struct pack_record *record)
{
    *file = (struct pack_record_file){ store, .record = record };
    repeated_job_init(&file->saving, store.runner,
                      (struct repeated_job_steps){ compose_text, write_text, note_outcome, file });
}

void pack_record_file_tend(struct pack_record_file *file, int64_t now_ms, bool has_news)
{
    int64_t age_ms = now_ms - file->asked_ms;
    bool is_due = has_news || (file->record->is_flying && age_ms >= SAVE_PERIOD_MS) ||
                  (file->has_failed && age_ms >= RETRY_MS);

    if (is_due && file->store.save && file->record->pack.cell_count) {
        file->asked_ms = now_ms;
        repeated_job_request(&file->saving);
    }
}
