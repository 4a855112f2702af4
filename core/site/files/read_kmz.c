/* Reads a site from KMZ, which is KML in a zip archive. As in Google Earth, the first .kml file is
 * the document. */
#include <string.h>
#include <strings.h>
#include <zip.h>

#include "core/base/memory.h"
#include "core/site/files/formats.h"

enum { CHUNK_BYTES = 1 << 16 };

/* macOS adds a metadata file with the same name for each file that it zips. */
static bool is_document(const char *name)
{
    const char *ending = name ? strrchr(name, '.') : NULL;

    return ending && strcasecmp(ending, ".kml") == 0 && !strstr(name, "__MACOSX/");
}

/* The size that an archive declares cannot be trusted, so the bytes are counted. */
static bool unpack(zip_t *archive, zip_uint64_t index, struct buffer *text, struct error *err)
{
    zip_file_t *file = zip_fopen_index(archive, index, 0);
    zip_int64_t count = 0;

    if (!file) {
        return SITE_FAIL(err, 0, "the KMZ cannot be unpacked: %s", zip_strerror(archive));
    }
    while (text->length <= SITE_MAX_FILE_BYTES &&
           (count = zip_fread(file, buffer_reserve(text, CHUNK_BYTES), CHUNK_BYTES)) > 0) {
        buffer_advance(text, (size_t)count);
    }
    bool ok = count >= 0 || SITE_FAIL(err, 0, "the KMZ is damaged: %s", zip_file_strerror(file));
    zip_fclose(file);
    return ok && (text->length <= SITE_MAX_FILE_BYTES ||
                  FAIL(err, ERROR_TOO_LARGE, "too_large", "the KMZ unpacks to more than %d MB",
                       SITE_MAX_FILE_BYTES >> 20));
}

static bool read_archive(zip_t *archive, struct site *site, struct error *err)
{
    struct buffer text = { 0 };
    bool is_found = false;
    bool ok = true;

    for (zip_int64_t i = 0; ok && i < zip_get_num_entries(archive, 0); i++) {
        const char *name = zip_get_name(archive, (zip_uint64_t)i, 0);
        if (is_document(name) && is_found) {
            site_skip(site, 0, "%.80s is not the archive's first KML file", name);
        } else if (is_document(name)) {
            is_found = true;
            ok = unpack(archive, (zip_uint64_t)i, &text, err) &&
                 site_read_xml(text.data, text.length, site, err);
        }
    }
    buffer_free(&text);
    return ok && (is_found ||
                  SITE_FAIL(err, 0,
                            "this zip archive holds no KML; save a spreadsheet as \"CSV UTF-8\", "
                            "and a shapefile as GeoJSON"));
}

bool site_read_kmz(const char *bytes, size_t length, struct site *site, struct error *err)
{
    zip_error_t problem;

    zip_error_init(&problem);

    zip_source_t *source = memory_require(zip_source_buffer_create(bytes, length, 0, &problem));
    zip_t *archive = zip_open_from_source(source, ZIP_RDONLY, &problem);
    bool ok = archive ? read_archive(archive, site, err)
                      : SITE_FAIL(err, 0, "the KMZ is damaged: %s", zip_error_strerror(&problem));
    if (archive) {
        zip_discard(archive);
    } else {
        zip_source_free(source);
    }
    zip_error_fini(&problem);
    return ok;
}
