#include "core/formats/geotags.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/formats/csv_cells.h"
#include "core/geo/geo.h"
#include "core/geo/rotation.h"

/* Cameras name files by the DCF standard: four characters, and a number from 0001 to 9999. */
enum { DCF_STEM_LENGTH = 8, DCF_DIGITS = 4, DCF_LAST_NUMBER = 9999 };
enum { LONGEST_NAME = 63, MOST_DIGITS = 9, NAME_BYTES = 160 };

struct geotag {
    int64_t drone_id, time_ms, image_index;
    struct geo_point place;
    double altitude_m;
    struct angles attitude;
    char file[LONGEST_NAME + 1]; /* the camera's own name for it, or "" */
};

/* A file's name, taken apart at its number. */
struct series {
    char prefix[LONGEST_NAME + 1], suffix[LONGEST_NAME + 1];
    int digits;
    int64_t first_number;
    bool is_dcf;
    bool is_given; /* by the user, so it takes the place of the camera's own names */
};

bool geotags_format_named(const char *name, enum geotag_format *format)
{
    *format = strcmp(name, "odm") == 0 ? GEOTAGS_ODM : GEOTAGS_CSV;
    return text_is_listed(name, "odm csv");
}

/* Neither format can quote a name, and a spreadsheet must not take one for a formula. */
static bool is_plain_name(const char *name)
{
    for (const char *at = name; *at; at++) {
        if (!isalnum((unsigned char)*at) && *at != '_' && (at == name || !strchr(".-", *at))) {
            return false;
        }
    }
    return name[0] && strlen(name) <= LONGEST_NAME;
}

static double number_at(const json_t *shot, const char *part, const char *key)
{
    return json_number_value(json_object_get(json_object_get(shot, part), key));
}

void geotags_add(struct geotags *table, const json_t *shot)
{
    const char *file = json_text_at(shot, "file");
    struct geotag tag = {
        .drone_id = json_integer_at(shot, "droneId"),
        .time_ms = json_integer_at(shot, "time"),
        .image_index = json_integer_at(shot, "imageIndex"),
        .place = { number_at(shot, "position", "latitude"),
                   number_at(shot, "position", "longitude") },
        .altitude_m = number_at(shot, "position", "altitude"),
        .attitude = { geo_radians(number_at(shot, "attitude", "roll")),
                      geo_radians(number_at(shot, "attitude", "pitch")),
                      geo_radians(number_at(shot, "attitude", "yaw")) },
    };

    text_copy(tag.file, sizeof tag.file, is_plain_name(file) ? file : "");
    buffer_append(&table->rows, &tag, sizeof tag);
}

void geotags_free(struct geotags *table)
{
    buffer_free(&table->rows);
}

static bool read_series(const char *name, struct series *series, struct error *err)
{
    const char *dot = strrchr(name, '.');
    const char *end = dot ? dot : name + strlen(name);

    while (end > name && !isdigit((unsigned char)end[-1])) {
        end--;
    }
    const char *start = end;
    while (start > name && isdigit((unsigned char)start[-1]) && end - start < MOST_DIGITS) {
        start--;
    }
    if (!is_plain_name(name) || start == end) {
        return FAIL(err, ERROR_INVALID, "bad_file_name",
                    "a first file's name needs a number, and may have only letters, digits, '_', "
                    "'-' and '.', as DSC00042.JPG has");
    }
    series->is_given = true;
    series->is_dcf = end - name == DCF_STEM_LENGTH && end - start >= DCF_DIGITS;
    start = series->is_dcf ? end - DCF_DIGITS : start;
    series->digits = (int)(end - start);
    series->first_number = strtoll(start, NULL, 10);
    snprintf(series->prefix, sizeof series->prefix, "%.*s", (int)(start - name), name);
    text_copy(series->suffix, sizeof series->suffix, end);
    return true;
}

struct naming {
    const char *first_files;
    const struct geotag *tags;
    size_t count;
};

static bool has_shots_of(const struct naming *naming, int64_t drone_id)
{
    for (size_t i = 0; i < naming->count; i++) {
        if (naming->tags[i].drone_id == drone_id) {
            return true;
        }
    }
    return false;
}

/* Reads "ID:NAME" or "NAME", and fills in the series if the item is for this drone. */
static bool read_item(const struct naming *naming, char *item, int64_t drone_id,
                      struct series *series, struct error *err)
{
    char *colon = strchr(item, ':');
    int64_t id = drone_id;

    if (colon) {
        *colon = '\0';
        if (!text_to_integer(item, &id) || !has_shots_of(naming, id)) {
            return FAIL(err, ERROR_INVALID, "bad_file_name",
                        "a first file is given for a drone that has no shot in this table");
        }
    } else if (naming->tags[0].drone_id != naming->tags[naming->count - 1].drone_id) {
        return FAIL(err, ERROR_INVALID, "bad_file_name",
                    "several drones took these shots, so give each first file as ID:NAME");
    }
    return id != drone_id || read_series(colon ? colon + 1 : item, series, err);
}

static bool choose_series(const struct naming *naming, int64_t drone_id, struct series *series,
                          struct error *err)
{
    char *list = text_format("%s", naming->first_files ? naming->first_files : "");
    char *rest = NULL;
    bool ok = true;

    *series = (struct series){ .suffix = ".jpg", .digits = 5, .first_number = 1 };
    snprintf(series->prefix, sizeof series->prefix, "drone%" PRId64 "-", drone_id);
    for (char *item = strtok_r(list, ",", &rest); ok && item; item = strtok_r(NULL, ",", &rest)) {
        ok = read_item(naming, item, drone_id, series, err);
    }
    free(list);
    return ok;
}

static void name_file(const struct series *series, int64_t files_after_first, char *name)
{
    int64_t number = series->first_number + files_after_first;

    if (series->is_dcf && number > DCF_LAST_NUMBER) {
        number = (number - 1) % DCF_LAST_NUMBER + 1;
    }
    snprintf(name, NAME_BYTES, "%s%0*" PRId64 "%s", series->prefix, series->digits, number,
             series->suffix);
}

/* The autopilot counts from 1 again when it reboots, as it does for a change of battery. The camera
 * does not. A gap in the count is a picture that is on the card, and is not in the table. */
static int64_t files_between(const struct geotag *earlier, const struct geotag *later)
{
    return later->image_index > earlier->image_index ? later->image_index - earlier->image_index
                                                     : later->image_index;
}

static double rounded_deg(double radians)
{
    return round(100 * geo_degrees(radians)) / 100 + 0.0; /* the sum turns -0 into 0 */
}

/* These tools want the angles of an aircraft that has the camera fixed in its belly, with the top
 * of the picture towards its nose. All three angles are 0 for a picture that is like a map. */
static void write_row(const struct geotag *tag, const char *name, enum geotag_format format,
                      struct buffer *output)
{
    struct rotation up = rotation_of_camera((struct angles){ .pitch_rad = M_PI / 2 });
    struct angles angles =
        rotation_to_aircraft(rotation_then(rotation_of_camera(tag->attitude), up));
    double yaw_deg = fmod(rounded_deg(angles.yaw_rad) + 360, 360);

    if (format == GEOTAGS_ODM) {
        buffer_append_format(output, "%s %.7f %.7f %.2f %.2f %.2f %.2f\n", name,
                             tag->place.longitude_deg, tag->place.latitude_deg, tag->altitude_m,
                             yaw_deg, rounded_deg(angles.pitch_rad), rounded_deg(angles.roll_rad));
    } else {
        buffer_append_format(output, "%s,%.7f,%.7f,%.2f,%.2f,%.2f,%.2f" CSV_END_OF_ROW, name,
                             tag->place.latitude_deg, tag->place.longitude_deg, tag->altitude_m,
                             yaw_deg, rounded_deg(angles.pitch_rad), rounded_deg(angles.roll_rad));
    }
}

static int compare_tags(const void *first, const void *second)
{
    const struct geotag *a = first;
    const struct geotag *b = second;

    if (a->drone_id != b->drone_id) {
        return a->drone_id < b->drone_id ? -1 : 1;
    }
    return (a->time_ms > b->time_ms) - (a->time_ms < b->time_ms);
}

static bool claim_name(json_t *used, const char *name, struct error *err)
{
    if (json_object_get(used, name)) {
        return FAIL(err, ERROR_INVALID, "bad_file_name",
                    "two pictures would be called %s: rename one drone's files and give the new "
                    "name of its first file, or export one drone at a time",
                    name);
    }
    return json_attach(used, name, json_true());
}

bool geotags_write(struct geotags *table, enum geotag_format format, const char *first_files,
                   struct buffer *output, struct error *err)
{
    struct geotag *tags = (struct geotag *)table->rows.data;
    const struct naming naming = { first_files, tags, table->rows.length / sizeof *tags };
    json_t *used = json_object();
    struct series series = { 0 };
    int64_t files_after_first = 0;
    bool ok = true;

    if (naming.count > 0) {
        qsort(tags, naming.count, sizeof *tags, compare_tags);
    }
    buffer_append_text(output,
                       format == GEOTAGS_ODM
                           ? "EPSG:4326\n"
                           : "#image,latitude,longitude,altitude,yaw,pitch,roll" CSV_END_OF_ROW);
    for (size_t i = 0; ok && i < naming.count; i++) {
        char name[NAME_BYTES];
        if (i == 0 || tags[i].drone_id != tags[i - 1].drone_id) {
            ok = choose_series(&naming, tags[i].drone_id, &series, err);
            files_after_first = 0;
        } else {
            files_after_first += files_between(&tags[i - 1], &tags[i]);
        }
        name_file(&series, files_after_first, name);
        if (tags[i].file[0] && !series.is_given) {
            text_copy(name, sizeof name, tags[i].file);
        }
        ok = ok && claim_name(used, name, err);
        write_row(&tags[i], name, format, output);
    }
    json_decref(used);
    return ok;
}
