/* Turns the sheets of a workbook into CSV, so that they are read as any other table is. */
#include <cpl_conv.h>
#include <ogr_api.h>
#include <string.h>

#include "core/base/text.h"
#include "ingest/gdal/inputs.h"
#include "ingest/gdal/jobs.h"

enum { MAX_TEXT_BYTES = 32 << 20 };

/* A line break in a cell becomes a space, so that each row is one line. */
static void append_cell(struct buffer *text, const char *cell)
{
    buffer_append_text(text, "\"");
    while (*cell) {
        size_t plain = strcspn(cell, "\"\r\n");
        buffer_append(text, cell, plain);
        cell += plain;
        if (*cell) {
            buffer_append_text(text, *cell++ == '"' ? "\"\"" : " ");
        }
    }
    buffer_append_text(text, "\"");
}

/* A row's feature id is its number in the sheet. */
static void append_rows(struct buffer *text, OGRLayerH sheet, size_t limit)
{
    GIntBig line = 1;

    for (OGRFeatureH row; text->length <= limit && (row = OGR_L_GetNextFeature(sheet));) {
        for (; line < OGR_F_GetFID(row) && text->length <= limit; line++) {
            buffer_append_text(text, "\n");
        }
        for (int i = 0; i < OGR_F_GetFieldCount(row); i++) {
            buffer_append_text(text, i ? ";" : "");
            append_cell(text, OGR_F_GetFieldAsString(row, i));
        }
        OGR_F_Destroy(row);
    }
}

json_t *sheets_run(const char *path, const json_t *options, struct error *err)
{
    (void)options;
    CPLSetConfigOption("OGR_XLSX_HEADERS", "DISABLE");
    CPLSetConfigOption("OGR_XLSX_FIELD_TYPES", "STRING");
    CPLSetConfigOption("OGR_ODS_HEADERS", "DISABLE");
    CPLSetConfigOption("OGR_ODS_FIELD_TYPES", "STRING");

    GDALDatasetH book = inputs_open(path, GDAL_OF_VECTOR, NULL, err);
    json_t *sheets = json_array();
    size_t room = MAX_TEXT_BYTES;
    bool ok = book;

    for (int i = 0; ok && i < GDALDatasetGetLayerCount(book); i++) {
        OGRLayerH sheet = GDALDatasetGetLayer(book, i);
        struct buffer text = { 0 };
        append_rows(&text, sheet, room);
        ok = inputs_check(err) &&
             (text.length <= room ||
              FAIL(err, ERROR_TOO_LARGE, "too_large", "the workbook has more than %d MB of text",
                   MAX_TEXT_BYTES >> 20));
        room -= text.length;
        json_array_append_new(sheets, json_pack("{s:s, s:s}", "name", OGR_L_GetName(sheet), "text",
                                                text.length ? text.data : ""));
        buffer_free(&text);
    }
    return json_keep_if(ok, json_pack("{s:o}", "sheets", sheets));
}
