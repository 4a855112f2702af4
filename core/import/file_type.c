#include "core/import/file_type.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "core/base/memory.h"
#include "core/base/text.h"

static bool ends_with(const char *name, const char *ending)
{
    return strlen(name) >= strlen(ending) &&
           strcasecmp(name + strlen(name) - strlen(ending), ending) == 0;
}

/* A byte-order mark and white space may come first, and case is ignored. */
static bool text_begins_with(const struct recording *file, const char *start)
{
    size_t at = text_bom_length(file->bytes, file->length);

    while (at < file->length && isspace((unsigned char)file->bytes[at])) {
        at++;
    }
    return file->length - at >= strlen(start) &&
           strncasecmp(file->bytes + at, start, strlen(start)) == 0;
}

static bool mentions(struct recording *file, const char *word)
{
    size_t word_length = strlen(word);

    for (size_t at = 0, length; (length = recording_piece_at(file, at)) > 0; at += length) {
        size_t overlap = at > word_length ? word_length : 0;
        if (memmem(file->bytes + at - overlap, length + overlap, word, word_length)) {
            return true;
        }
    }
    return false;
}

static bool is_tlog(const char *name, struct recording *file)
{
    (void)file;
    return ends_with(name, ".tlog");
}

/* A .json file may be a site or an export. */
static bool is_export(const char *name, struct recording *file)
{
    return ends_with(name, ".json") && !text_begins_with(file, "[") &&
           (mentions(file, "\"requestedAt\"") ||
            !(mentions(file, "\"coordinates\"") || mentions(file, "\"fileType\"")));
}

static bool is_elevation_model(const char *name, struct recording *file)
{
    /* TIFF and BigTIFF, in both byte orders. */
    static const char TIFF_SIGNATURES[][4] = { "II*\0", "MM\0*", "II+\0", "MM\0+" };

    for (size_t i = 0; file->length >= 4 && i < COUNT_OF(TIFF_SIGNATURES); i++) {
        if (memcmp(file->bytes, TIFF_SIGNATURES[i], 4) == 0) {
            return true;
        }
    }
    return ends_with(name, ".hgt") || ends_with(name, ".hgt.zip") ||
           text_begins_with(file, "ncols") || text_begins_with(file, "nrows");
}

static const struct {
    bool (*matches)(const char *name, struct recording *file);
    struct file_type type;
} TYPES[] = {
    { is_elevation_model, { FILE_ELEVATION_MODEL, "an elevation model", NULL } },
    { is_tlog, { FILE_FLIGHT_LOG, "a MAVLink log", recording_read_tlog } },
    { is_export, { FILE_MISSION_EXPORT, "a mission's export", recording_read_export } },
};

const struct file_type *file_type_of(const char *name, struct recording *file)
{
    static const struct file_type SITE = { FILE_SITE, "a site file", NULL };

    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        if (TYPES[i].matches(name, file)) {
            return &TYPES[i].type;
        }
    }
    return &SITE;
}
