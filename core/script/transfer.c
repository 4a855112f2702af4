#include "core/script/transfer.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"

void download_text_drop(struct download_text *text)
{
    free(text->bytes);
    free(text->has_byte);
    *text = (struct download_text){ .hash = text->hash };
}

void download_release(struct script_download *download)
{
    for (size_t i = 0; i < download->count; i++) {
        download_text_drop(&download->texts[i]);
    }
    download->count = 0;
}

static struct download_text take_text(struct script_download *download,
                                      const struct script_hash *hash)
{
    const struct download_text empty = { .hash = *hash };

    for (size_t i = 0; i < download->count; i++) {
        const struct download_text text = download->texts[i];
        if (script_hash_equals(&text.hash, hash)) {
            download->texts[i] = empty;
            return text;
        }
    }
    return empty;
}

void download_start(struct script_download *download, const json_t *catalog,
                    const struct script_hash *listing)
{
    struct script_download next = { .listing = *listing };
    struct script_hash missing[DOWNLOAD_TEXTS];

    next.count = catalog_find_missing(catalog, listing, missing, DOWNLOAD_TEXTS);
    for (size_t i = 0; i < next.count; i++) {
        next.texts[i] = take_text(download, &missing[i]);
    }
    download_release(download);
    *download = next;
}

/* Returns the text's length if no byte from `offset` on is in that state. */
static size_t find_byte(const struct download_text *text, size_t offset, bool has_byte)
{
    const bool *found = memchr(text->has_byte + offset, has_byte, text->length - offset);

    return found ? (size_t)(found - text->has_byte) : text->length;
}

bool download_text_add(struct download_text *text, const struct mesh_script_part *part)
{
    if (!text->bytes || text->length != part->whole_length) {
        download_text_drop(text);
        text->length = part->whole_length;
        text->bytes = memory_new(text->length + 1, 1);
        text->has_byte = memory_new(text->length + 1, sizeof *text->has_byte);
    }
    memcpy(text->bytes + part->offset, part->bytes, part->length);
    memset(text->has_byte + part->offset, true, part->length);
    return find_byte(text, 0, false) == text->length;
}

/* A text that does not match its hash is fetched again. */
static void finish_text(struct download_text *text, json_t *catalog)
{
    json_t *whole = json_string(text->bytes);
    const struct script_hash hash = script_hash_of(text->bytes, strlen(text->bytes));

    if (whole && script_hash_equals(&hash, &text->hash)) {
        catalog_add(catalog, whole);
    }
    json_decref(whole);
    download_text_drop(text);
}

bool download_hear_part(struct script_download *download, json_t *catalog,
                        const struct mesh_script_part *part)
{
    for (size_t i = 0; part->is_present && i < download->count; i++) {
        struct download_text *text = &download->texts[i];
        if (script_hash_label(&text->hash) != part->label) {
            continue;
        }
        if (download_text_add(text, part)) {
            finish_text(text, catalog);
            download_start(download, catalog, &download->listing);
        }
        return download->count == 0;
    }
    return false;
}

struct mesh_script_request download_text_request(const struct download_text *text, uint32_t label)
{
    size_t offset = text->bytes ? find_byte(text, 0, false) : 0;
    size_t end = text->bytes ? find_byte(text, offset, true) : 0;

    return (struct mesh_script_request){ true, label, (uint32_t)offset,
                                         end < text->length ? (uint32_t)end : 0 };
}

struct mesh_script_request download_request(const struct script_download *download)
{
    const struct download_text *text = &download->texts[0];

    return download->count > 0 ? download_text_request(text, script_hash_label(&text->hash))
                               : (struct mesh_script_request){ 0 };
}

void upload_hear_request(struct script_upload *upload, const struct mesh_script_request *request)
{
    bool is_on_course = upload->request.label == request->label &&
                        upload->next_offset >= request->offset &&
                        (!request->end || upload->next_offset < request->end);

    upload->next_offset = is_on_course ? upload->next_offset : request->offset;
    upload->request = *request;
}

struct mesh_script_part upload_next_part_of(const struct script_upload *upload, const void *bytes,
                                            size_t length, size_t room)
{
    struct mesh_script_part part = { bytes != NULL, upload->request.label, upload->next_offset,
                                     .whole_length = (uint32_t)length };

    if (bytes) {
        part.offset = part.offset < part.whole_length ? part.offset : 0;
        part.length = part.whole_length - part.offset;
        part.length = part.length < room ? part.length : room;
        part.length = part.length < sizeof part.bytes ? part.length : sizeof part.bytes;
        memcpy(part.bytes, (const char *)bytes + part.offset, part.length);
    }
    return part;
}

struct mesh_script_part upload_next_part(const struct script_upload *upload, const json_t *catalog,
                                         size_t room)
{
    const struct mesh_script_request *request = &upload->request;
    const json_t *text = request->is_present ? catalog_find(catalog, request->label, NULL) : NULL;

    return upload_next_part_of(upload, json_string_value(text), json_string_length(text), room);
}

/* At the end of the gap it goes back to the start, in case a part was lost. */
void upload_note_sent(struct script_upload *upload, const struct mesh_script_part *part)
{
    const struct mesh_script_request *request = &upload->request;
    uint32_t sent_end = part->offset + (uint32_t)part->length;
    uint32_t gap_end = request->end ? request->end : part->whole_length;

    if (part->label == request->label && part->offset <= upload->next_offset &&
        upload->next_offset < sent_end) {
        upload->next_offset = sent_end < gap_end ? sent_end : request->offset;
    }
}
