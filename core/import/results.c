#include "core/import/results.h"

#include "core/base/memory.h"
#include "core/import/log_table.h"

/* A file is ours if it has all the marks of a row. */
enum { MARK_COUNT = 4 };

static const char *const TABLE_MARKS[][MARK_COUNT] = {
    { "missionId", "magnitude", "value", "sampleCount" }, /* /measurement */
    { "magnitude", "value", "sd", "ahead" },              /* /field */
    { "image", "yaw", "pitch", "roll" },                  /* geotags */
};

static const char *const LAYER_MARKS[][MARK_COUNT] = {
    { "\"missionId\":", "\"droneId\":", "\"Feature\"" },
    { "\"missionId\":", "\"sensorId\":", "\"Feature\"" },
    { "\"ahead\":", "\"magnitude\":", "\"sd\":", "\"Feature\"" },
    { "2.2\"><Document>\n<Placemark><name>", "</name><TimeStamp><when>" },
    { "<Placemark><name>Drone ", ", task ", ", mission " },
    { "creator=\"Bandada\"", "<gpx " },
};

static bool has_heading(const struct csv_row *row, const char *name)
{
    for (size_t i = 0; i < row->count; i++) {
        if (log_table_is_name(row->cells[i], name)) {
            return true;
        }
    }
    return false;
}

static bool is_header(void *context, const struct csv_row *row)
{
    (void)context;
    for (size_t i = 0; i < COUNT_OF(TABLE_MARKS); i++) {
        size_t found = 0;
        while (found < MARK_COUNT && has_heading(row, TABLE_MARKS[i][found])) {
            found++;
        }
        if (found == MARK_COUNT) {
            return true;
        }
    }
    return false;
}

bool results_recognise_table(const struct recording *file)
{
    return log_table_find(file, is_header, NULL, &(struct log_table){ 0 });
}

static bool has_marks(struct recording *file, const char *const marks[MARK_COUNT])
{
    for (size_t i = 0; i < MARK_COUNT && marks[i]; i++) {
        if (!recording_mentions(file, marks[i])) {
            return false;
        }
    }
    return true;
}

bool results_recognise_layer(struct recording *file)
{
    for (size_t i = 0; i < COUNT_OF(LAYER_MARKS); i++) {
        if (has_marks(file, LAYER_MARKS[i])) {
            return true;
        }
    }
    return false;
}
