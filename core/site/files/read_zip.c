/* Reads a site from a zip archive: a KMZ, a workbook, or shapefiles. A member's name only chooses
 * the member, and never becomes a path. */
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/formats/file_name.h"
#include "core/formats/zip_archive.h"
#include "core/gdal/call.h"
#include "core/site/files/formats.h"

enum { CHUNK_BYTES = 1 << 16, MOST_SHAPEFILES = 16, ABSENT = -1 };

struct archive {
    zip_t *zip;
    size_t unpacked_bytes;
    struct site_reading *reading;
};

/* Returns the first member from `first` on whose name has the ending. macOS adds a metadata file
 * with the same name for each file that it zips. */
static zip_int64_t find(const struct archive *archive, const char *ending, zip_int64_t first)
{
    for (zip_int64_t i = first; i < zip_get_num_entries(archive->zip, 0); i++) {
        const char *name = zip_get_name(archive->zip, (zip_uint64_t)i, 0);
        if (file_name_ends_with(name, ending) && !strstr(name, "__MACOSX/")) {
            return i;
        }
    }
    return ABSENT;
}

static const char *name_of(const struct archive *archive, zip_int64_t index)
{
    return zip_get_name(archive->zip, (zip_uint64_t)index, 0);
}

/* The size that an archive declares cannot be trusted, so the bytes are counted. */
static bool unpack(struct archive *archive, zip_int64_t index, struct buffer *bytes,
                   struct error *err)
{
    zip_file_t *file = zip_fopen_index(archive->zip, (zip_uint64_t)index, 0);
    zip_int64_t count = 0;

    if (!file) {
        return SITE_FAIL(err, 0, "the archive cannot be unpacked: %s", zip_strerror(archive->zip));
    }
    bytes->length = 0;
    while (archive->unpacked_bytes <= SITE_MAX_FILE_BYTES &&
           (count = zip_fread(file, buffer_reserve(bytes, CHUNK_BYTES), CHUNK_BYTES)) > 0) {
        buffer_advance(bytes, (size_t)count);
        archive->unpacked_bytes += (size_t)count;
    }
    bool ok =
        count >= 0 || SITE_FAIL(err, 0, "the archive is damaged: %s", zip_file_strerror(file));
    zip_fclose(file);
    return ok && (archive->unpacked_bytes <= SITE_MAX_FILE_BYTES ||
                  FAIL(err, ERROR_TOO_LARGE, "too_large", "the archive unpacks to more than %d MB",
                       SITE_MAX_FILE_BYTES >> 20));
}

static bool read_member(struct archive *archive, zip_int64_t index, site_reader *read,
                        struct error *err)
{
    struct buffer bytes = { 0 };
    bool ok = unpack(archive, index, &bytes, err) &&
              read(bytes.data, bytes.length, archive->reading, err);

    buffer_free(&bytes);
    return ok;
}

/* As in Google Earth, the first .kml file is the document. DJI's apps keep the plan as it was drawn
 * in that file, and the waypoints to fly in another. The plan comes first, because it has the
 * heights as the user gave them, but a survey's plan and DJI Fly's have no waypoints. */
static bool read_kmz(struct archive *archive, struct error *err)
{
    struct site *site = archive->reading->site;
    zip_int64_t document = find(archive, ".kml", 0);
    zip_int64_t waylines = find(archive, ".wpml", 0);

    for (zip_int64_t i = document; i != ABSENT && (i = find(archive, ".kml", i + 1)) != ABSENT;) {
        site_skip(site, 0, "%.80s is not the archive's first KML file", name_of(archive, i));
    }
    return (document == ABSENT || read_member(archive, document, site_read_kml, err)) &&
           (waylines == ABSENT || site->point_count > 0 ||
            read_member(archive, waylines, site_read_kml, err));
}

static bool read_shapefile(struct archive *archive, const char *name, struct error *err)
{
    static const char *const endings[] = { "shp", "shx", "dbf", "prj", "cpg" };
    struct gdal_files files = { 0 };
    struct buffer bytes = { 0 };
    bool ok = true;

    for (size_t i = 0; ok && i < COUNT_OF(endings); i++) {
        char *member = text_format("%.*s%s", (int)(strlen(name) - strlen("shp")), name, endings[i]);
        char *alias = text_format("file.%s", endings[i]);
        zip_int64_t index = zip_name_locate(archive->zip, member, ZIP_FL_NOCASE);
        ok =
            index == ABSENT || (unpack(archive, index, &bytes, err) &&
                                gdal_files_add_bytes(&files, alias, bytes.data, bytes.length, err));
        free(member);
        free(alias);
    }
    buffer_free(&bytes);
    ok = ok && site_read_features(&files, NULL, archive->reading, err);
    gdal_files_close(&files);
    return ok;
}

static bool read_shapefiles(struct archive *archive, struct error *err)
{
    struct site_reading *reading = archive->reading;
    size_t count = 0;
    struct error why;

    for (zip_int64_t i = ABSENT; (i = find(archive, ".shp", i + 1)) != ABSENT;) {
        if (++count > MOST_SHAPEFILES) {
            return FAIL(err, ERROR_TOO_LARGE, "too_large",
                        "the archive has more than %d shapefiles", MOST_SHAPEFILES);
        }
    }
    for (zip_int64_t i = ABSENT; (i = find(archive, ".shp", i + 1)) != ABSENT;) {
        size_t first = reading->feature_count + 1;
        if (!read_shapefile(archive, name_of(archive, i), &why)) {
            return FAIL(err, why.kind, why.code, "%.60s: %s", name_of(archive, i), why.message);
        }
        if (count > 1 && reading->feature_count >= first) {
            site_note(reading->site, "features %zu to %zu are %.60s", first, reading->feature_count,
                      name_of(archive, i));
        }
    }
    return true;
}

/* GDAL unpacks a workbook itself, but only once its sheets are known to be within the limit. */
static bool check_workbook_size(struct archive *archive, struct error *err)
{
    struct buffer bytes = { 0 };
    bool ok = true;

    for (zip_int64_t i = ABSENT; ok && (i = find(archive, ".xml", i + 1)) != ABSENT;) {
        ok = unpack(archive, i, &bytes, err);
    }
    buffer_free(&bytes);
    return ok;
}

/* OpenDocument's first member is its media type, stored as it is. */
static bool is_ods(const char *bytes, size_t length)
{
    static const char type[] = "opendocument.spreadsheet";

    return memmem(bytes, length < 200 ? length : 200, type, strlen(type));
}

static bool read_archive(struct archive *archive, const char *bytes, size_t length,
                         struct error *err)
{
    bool is_xlsx = find(archive, "xl/workbook.xml", 0) != ABSENT;

    if (is_xlsx || is_ods(bytes, length)) {
        return check_workbook_size(archive, err) &&
               site_read_workbook(is_xlsx ? "file.xlsx" : "file.ods", bytes, length,
                                  archive->reading, err);
    }
    if (find(archive, ".kml", 0) != ABSENT || find(archive, ".wpml", 0) != ABSENT) {
        return read_kmz(archive, err);
    }
    if (find(archive, ".shp", 0) != ABSENT) {
        return read_shapefiles(archive, err);
    }
    if (find(archive, "[Content_Types].xml", 0) != ABSENT || find(archive, "mimetype", 0) == 0) {
        return site_read_unknown(bytes, length, archive->reading, err);
    }
    zip_int64_t first = find(archive, "", 0);
    return SITE_FAIL(err, 0,
                     "this zip archive holds no KML and no shapefile; it begins with '%.80s', so "
                     "unpack it and import the file that you want",
                     first == ABSENT ? "" : name_of(archive, first));
}

bool site_read_zip(const char *bytes, size_t length, struct site_reading *reading,
                   struct error *err)
{
    struct error why;
    struct archive archive = { zip_archive_open(bytes, length, &why), 0, reading };

    if (!archive.zip) {
        return SITE_FAIL(err, 0, "%s", why.message);
    }
    bool ok = read_archive(&archive, bytes, length, err);
    zip_discard(archive.zip);
    return ok;
}
