#include "tests/support/rules/result_rules.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/text.h"
#include "sql/db/query.h"
#include "tests/support/unit.h"

static void add_to_count(json_t *counts, const char *text, int64_t change)
{
    json_object_set_new(counts, text, json_integer(json_integer_at(counts, text) + change));
}

/* Counts the aircraft's stored results by their texts in the ledger. */
static json_t *count_stored(const struct fleet *fleet, uint32_t id)
{
    struct error err;
    json_t *counts = json_object();
    struct db_rows rows =
        db_query(fleet->db,
                 "SELECT iif(name = 'By hand', 0, point_id), magnitude, value, unit"
                 " FROM measurement JOIN mission_point USING (mission_id, point_id)"
                 " WHERE drone_id = ?1"
                 " UNION ALL SELECT point_id, '', image_index, '' FROM shot WHERE drone_id = ?1",
                 DB_VALUES(db_integer(id)));

    while (db_next(&rows)) {
        char *text =
            *db_text_at(&rows, 1)
                ? text_format("%s %.7g %s, point %" PRId64, db_text_at(&rows, 1),
                              db_real_at(&rows, 2), db_text_at(&rows, 3), db_integer_at(&rows, 0))
                : text_format("image %" PRId64 ", point %" PRId64, db_integer_at(&rows, 2),
                              db_integer_at(&rows, 0));
        add_to_count(counts, text, 1);
        free(text);
    }
    assert_succeeds(db_finish(&rows, &err), err);
    return counts;
}

/* rules_check_report covers the single measurements, by the state of their points. */
static char *compare_with_ledger(const struct aircraft *aircraft, json_t *counts)
{
    const struct report_ledger *ledger = &aircraft->ledger;
    const char *text;
    json_t *count;

    for (const struct ledger_entry *entry = ledger->entries;
         ledger->count && entry < ledger->entries + ledger->count; entry++) {
        if (!entry->is_single && !entry->may_be_lost) {
            if (json_integer_at(counts, entry->text) == 0) {
                return text_format("vehicle %" PRIu32 " reported \"%s\" at %.1f s, which is lost",
                                   aircraft->id, entry->text,
                                   (double)(entry->time_ms - FLEET_START_MS) / 1000);
            }
            add_to_count(counts, entry->text, -1);
        }
    }
    for (size_t i = 0; i < ledger->count; i++) {
        add_to_count(counts, ledger->entries[i].text,
                     -(ledger->entries[i].is_single || ledger->entries[i].may_be_lost));
    }
    json_object_foreach (counts, text, count) {
        if (json_integer_value(count) > 0) {
            return text_format("\"%s\" is stored more often than vehicle %" PRIu32 " reported it",
                               text, aircraft->id);
        }
    }
    return NULL;
}

/* A restarted ground publishes a reading again unless it has stored that it was delivered, so only
 * the different messages count. */
static char *compare_with_published(const struct fleet *fleet)
{
    struct error err;
    int64_t stored = 0;
    int64_t published = 0;
    const char *key;
    json_t *message;

    assert_succeeds(
        db_select_integer(fleet->db, "SELECT count(*) FROM measurement", NULL, &stored, &err), err);
    json_object_foreach (fleet->readings, key, message) {
        published += (int64_t)json_array_size(json_object_get(message, "values"));
    }
    return published == stored ? NULL
                               : text_format("%" PRId64 " of %" PRId64 " readings were published",
                                             published, stored);
}

char *result_rules_find_fault(const struct fleet *fleet)
{
    char *fault = NULL;

    for (size_t i = 0; !fault && i < fleet->config.vehicle_count; i++) {
        json_t *counts = count_stored(fleet, fleet->aircraft[i].id);
        fault = compare_with_ledger(&fleet->aircraft[i], counts);
        json_decref(counts);
    }
    return fault ? fault : compare_with_published(fleet);
}
