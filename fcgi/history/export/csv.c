/* Writes samples as one CSV table, with a row for each drone sample and for each value in a sensor
 * sample. Fields that have no column go into the column "other", as JSON. */
#include <string.h>

#include "core/base/memory.h"
#include "core/formats/csv_cells.h"
#include "fcgi/history/export/export.h"

enum { DRONES = 1 << STREAM_DRONE, SENSORS = 1 << STREAM_SENSOR };

enum { MAX_REPEATED_BYTES = 64 };

static const struct column {
    const char *heading;
    unsigned kinds;
    /* The object that holds the key, or NULL. "values" means the row's own item of that list. */
    const char *group;
    const char *key;
} COLUMNS[] = {
    { "magnitude", SENSORS, "values", "magnitude" },
    { "value", SENSORS, "values", "value" },
    { "unit", SENSORS, "values", "unit" },
    { "latitude", DRONES | SENSORS, "position", "latitude" },
    { "longitude", DRONES | SENSORS, "position", "longitude" },
    { "altitude", DRONES | SENSORS, "position", "altitude" },
    { "height", DRONES | SENSORS, "position", "height" },
    { "battery", DRONES, NULL, "battery" },
    { "roll", DRONES, "attitude", "roll" },
    { "pitch", DRONES, "attitude", "pitch" },
    { "yaw", DRONES, "attitude", "yaw" },
    { "speedX", DRONES, "speed", "x" },
    { "speedY", DRONES, "speed", "y" },
    { "speedZ", DRONES, "speed", "z" },
    { "mode", DRONES, NULL, "mode" },
};

struct table {
    struct export *export;
    unsigned kinds;
    struct buffer cell;
};

struct row {
    const struct sample *sample;
    const struct token *payload;
    const struct token *values; /* `values` and `item` are NULL for a drone */
    const struct token *item;
    /* Fields that belong to the whole sample go into "other" only on the sample's first row. */
    bool is_first;
    const struct token *shown[COUNT_OF(COLUMNS)];
};

static const struct token *find_cell(const struct row *row, const struct column *column)
{
    const struct token *parent = row->payload;

    if (!(column->kinds & 1U << row->sample->stream.kind)) {
        return NULL;
    }
    if (column->group && strcmp(column->group, "values") == 0) {
        return token_member(row->item, column->key);
    }
    parent = column->group ? token_member(parent, column->group) : parent;

    /* A reading's position is repeated on each of its rows, so a very long value would multiply the
     * output. Such a value goes into "other" instead. */
    const struct token *value = token_member(parent, column->key);
    return value && value->length <= MAX_REPEATED_BYTES ? value : NULL;
}

static bool has_column(const struct row *row, const struct token *value)
{
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++) {
        if (row->shown[i] == value) {
            return true;
        }
    }
    return value->kind == TOKEN_NULL;
}

/* Appends one member to the JSON object of the column "other". A member of a nested object is named
 * "group.key". */
static void add_other(struct buffer *others, const struct token *group, const struct token *key)
{
    buffer_append_text(others, others->length ? ",\"" : "{\"");
    if (group) {
        buffer_append(others, group->text + 1, group->length - 2);
        buffer_append_text(others, ".");
    }
    buffer_append(others, key->text + 1, key->length + key[1].length);
}

static void gather_member(const struct row *row, const struct token *key, const struct token *value,
                          struct buffer *others)
{
    if (value->kind != TOKEN_OBJECT) {
        if (!has_column(row, value)) {
            add_other(others, NULL, key);
        }
        return;
    }
    FOR_EACH_KEY (inner, value) {
        if (!has_column(row, &inner[1])) {
            add_other(others, key, inner);
        }
    }
}

static void gather_others(const struct row *row, struct buffer *others)
{
    if (row->is_first) {
        FOR_EACH_KEY (key, row->payload) {
            if (&key[1] != row->values) {
                gather_member(row, key, &key[1], others);
            }
        }
    }
    if (row->item) {
        gather_member(row, row->values - 1, row->item, others);
    }
    buffer_append_text(others, others->length ? "}" : "");
}

static void write_ids_and_time(const struct table *table, const struct sample *sample)
{
    struct buffer *output = table->export->output;

    buffer_append_integer(output, sample->stream.mission_id);
    buffer_append_text(output, ",");
    buffer_append_integer(output, sample->stream.task_id);
    for (enum stream_kind kind = STREAM_DRONE; kind < STREAM_KIND_COUNT; kind++) {
        buffer_append_text(output, table->kinds & 1U << kind ? "," : "");
        if (kind == sample->stream.kind) {
            buffer_append_integer(output, sample->stream.source_id);
        }
    }
    buffer_append_text(output, ",");
    csv_append_time(output, sample->key.time_ms);
}

static void write_row(struct table *table, struct row *row)
{
    struct buffer *output = table->export->output;

    write_ids_and_time(table, row->sample);
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++) {
        const struct token *value = row->shown[i] = find_cell(row, &COLUMNS[i]);
        buffer_append_text(output, COLUMNS[i].kinds & table->kinds ? "," : "");
        if (value && value->kind == TOKEN_NUMBER) {
            buffer_append(output, value->text, value->length);
        } else if (value) {
            table->cell.length = 0;
            token_append_plain(value, &table->cell);
            csv_append_text(output, table->cell.data);
        }
    }
    table->cell.length = 0;
    gather_others(row, &table->cell);
    buffer_append_text(output, ",");
    csv_append_text(output, table->cell.data);
    buffer_append_text(output, CSV_END_OF_ROW);
}

static bool write_sample(void *context, const struct sample *sample)
{
    struct table *table = context;
    struct row row = { sample, .is_first = true, .payload = export_parse(table->export, sample) };

    if (!row.payload) {
        return true;
    }
    row.values = sample->stream.kind == STREAM_SENSOR ? token_member(row.payload, "values") : NULL;
    if (row.values && row.values->size > 1) {
        FOR_EACH_ITEM (item, row.values) {
            row.item = item;
            write_row(table, &row);
            row.is_first = false;
        }
    } else {
        write_row(table, &row);
    }
    return export_sample_written(table->export);
}

bool export_csv(struct export *export, struct error *err)
{
    struct table table = { .export = export };
    struct sample_sink sink = { write_sample, &table };

    buffer_append_text(export->output, "missionId,taskId");
    for (enum stream_kind kind = STREAM_DRONE; kind < STREAM_KIND_COUNT; kind++) {
        if (selection_has_kind(export->selection, kind)) {
            table.kinds |= 1U << kind;
            buffer_append_format(export->output, ",%s", stream_kind_key(kind));
        }
    }
    buffer_append_text(export->output, "," CSV_TIME_HEADINGS);
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++) {
        if (COLUMNS[i].kinds & table.kinds) {
            buffer_append_format(export->output, ",%s", COLUMNS[i].heading);
        }
    }
    buffer_append_text(export->output, ",other" CSV_END_OF_ROW);

    bool ok = export_load_fixed_sensors(export, err) &&
              selection_walk(export->selection, STREAM_DRONE, false, sink, err) &&
              selection_walk(export->selection, STREAM_SENSOR, false, sink, err);
    buffer_free(&table.cell);
    return ok;
}
