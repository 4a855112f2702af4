/* Checks that any input that reads as a site can be written in each format and read back. */
#include <stdlib.h>

#include "core/geo/simplify/simplify.h"
#include "core/site/files/files.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static void check_reads_back(const struct site *site, const char *format)
{
    struct buffer text = { 0 };
    struct site again = { 0 };
    struct error err;

    site_format_named(format, &err)->write(site, &text);
    if (!site_read(text.data, text.length, (struct site_options){ 0 }, &again, &err) ||
        again.point_count != site->point_count || again.area_count != site->area_count) {
        abort();
    }
    site_free(&again);
    buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static const enum site_kind kinds[] = { KIND_UNSPECIFIED, KIND_FENCE, KIND_KEEP_OUT };
    const struct site_options options = { .areas_as = kinds[length % 3] };
    struct site site = { 0 };
    struct outlines outlines = { 0 };
    struct flown_zones flown;
    struct error err;

    if (site_read((const char *)bytes, length, options, &site, &err)) {
        for (size_t i = 0; i < site.point_count; i++) {
            site.points[i].id = (int64_t)i + 1;
        }
        for (size_t i = 0; i < site.area_count; i++) {
            site.areas[i].id = (int64_t)i + 1;
        }
        if (site_outlines(&site, &outlines, &err)) {
            simplify(&outlines, &(struct wanted_places){ 0 }, &flown, &err);
        }
        outlines_release(&outlines);
        check_reads_back(&site, "geojson");
        check_reads_back(&site, "kml");
        check_reads_back(&site, "csv");
    }
    site_free(&site);
    return 0;
}
