/* Refuses a file that no reader understands, and says what the file is. */
#include <string.h>

#include "core/base/memory.h"
#include "core/gdal/call.h"
#include "core/site/files/formats.h"

static bool is_plain_text(const char *description)
{
    static const char *const starts[] = {
        "ASCII text", "CSV ",  "ISO-8859",   "Non-ISO",
        "empty",      "UTF-8", "very short", "Unicode text, UTF-8"
    };

    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (strncmp(description, starts[i], strlen(starts[i])) == 0) {
            return true;
        }
    }
    return false;
}

bool site_read_unknown(const char *bytes, size_t length, struct site_reading *reading,
                       struct error *err)
{
    enum { HEAD_BYTES = 1 << 20 };
    struct error ignored;
    json_t *reply = gdal_call_on_bytes("identify", "file", bytes,
                                       length < HEAD_BYTES ? length : HEAD_BYTES, NULL, &ignored);
    const char *description = json_text_at(reply, "description");
    bool is_unnamed = !*description || strcmp(description, "data") == 0;

    (void)reading;
    if (is_unnamed ? !memchr(bytes, '\0', length) : is_plain_text(description)) {
        site_error(err, 0,
                   "no line names a latitude and a longitude column; begin the file with a header "
                   "such as id,name,latitude,longitude%s",
                   memchr(bytes, '\n', length) || memchr(bytes, '\r', length)
                       ? ""
                       : " (it has no line ends: curl keeps them with --data-binary)");
    } else if (strncmp(description, "Unicode text", strlen("Unicode text")) == 0) {
        error_set(err, ERROR_INVALID, "bad_encoding", "this is %.*s, and only UTF-8 text is read",
                  (int)strlen("Unicode text, UTF-16"), description);
    } else if (strstr(description, "Composite Document File") || strstr(description, "CDFV2")) {
        site_error(err, 0,
                   "this is a file in Microsoft Office's old format, such as .xls; save a "
                   "workbook as .xlsx");
    } else {
        site_error(err, 0,
                   "this is not a site file, but: %.100s. A site is read from CSV, .xlsx, .ods, "
                   "GeoJSON, KML, KMZ, GPX, a shapefile, GeoPackage, .plan, .waypoints, .poly or "
                   ".fen",
                   is_unnamed ? "binary data of no known kind" : description);
    }
    json_decref(reply);
    return false;
}
