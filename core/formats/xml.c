#include "core/formats/xml.h"

#include <expat.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

enum { DEEPEST = 100, NAME_BYTES = 32, CHUNK_BYTES = 1 << 20 };

/* The text between two tags is held in memory, and a file may be of any size. */
enum { MAX_CHUNKS_WITHOUT_TAG = 32 };

struct reading {
    XML_Parser parser;
    size_t lines_before;
    char names[DEEPEST + 1][NAME_BYTES]; /* of the open elements, from 1 */
    size_t depth;
    struct buffer text;
    int chunks_without_tag;
    xml_handler *handle;
    void *context;
    bool ok;
    struct error *err;
};

static size_t line_of(const struct reading *reading)
{
#if XML_MAJOR_VERSION == 2 && XML_MINOR_VERSION < 9
    return reading->lines_before + XML_GetCurrentLineNumber(reading->parser);
#else
    return reading->lines_before + XML_GetCurrentLineNumber64(reading->parser);
#endif
}

static void refuse(struct reading *reading, const char *cause)
{
    reading->ok = reading->ok && FAIL(reading->err, ERROR_INVALID, "bad_xml", "line %zu: %s",
                                      line_of(reading), cause);
    XML_StopParser(reading->parser, false);
}

static void tell(struct reading *reading, const char **attributes)
{
    const struct xml_element element = { reading->names[reading->depth],
                                         reading->names[reading->depth - 1], line_of(reading),
                                         attributes,
                                         reading->text.length ? reading->text.data : "" };

    reading->ok = reading->handle(reading->context, &element, reading->err);
    reading->text.length = 0;
    reading->chunks_without_tag = 0;
    if (!reading->ok) {
        XML_StopParser(reading->parser, false);
    }
}

static void open_element(void *context, const char *name, const char **attributes)
{
    struct reading *reading = context;
    const char *colon = strrchr(name, ':');

    if (reading->depth == DEEPEST) {
        refuse(reading, "its elements are nested more than 100 deep");
    } else if (reading->ok) {
        text_copy(reading->names[++reading->depth], NAME_BYTES, colon ? colon + 1 : name);
        tell(reading, attributes);
    }
}

static void close_element(void *context, const char *name)
{
    struct reading *reading = context;

    (void)name;
    if (reading->ok) {
        tell(reading, NULL);
        reading->depth--;
    }
}

static void take_text(void *context, const char *text, int length)
{
    buffer_append(&((struct reading *)context)->text, text, (size_t)length);
}

static void open_doctype(void *context, const char *name, const char *system_id,
                         const char *public_id, int has_declarations)
{
    (void)name;
    (void)system_id;
    (void)public_id;
    if (has_declarations) {
        refuse(context, "a DOCTYPE that declares entities is not read");
    }
}

static const char *explain(enum XML_Error code)
{
    return code == XML_ERROR_INVALID_TOKEN
               ? "not valid XML: there is a bare & or <, or the text is not UTF-8"
               : XML_ErrorString(code);
}

static bool parse(const char *text, size_t length, bool is_whole, xml_handler *handle,
                  void *context, struct error *err)
{
    struct reading reading = { memory_require(XML_ParserCreate(NULL)), .handle = handle,
                               .context = context, .ok = true, .err = err };
    const char *end = text + length;

    /* White space before the declaration is invalid XML, but common, so it is skipped. */
    for (text += text_bom_length(text, length); text < end && *text && strchr(" \t\r\n", *text);
         text++) {
        reading.lines_before += *text == '\n';
    }
    XML_SetUserData(reading.parser, &reading);
    XML_SetElementHandler(reading.parser, open_element, close_element);
    XML_SetCharacterDataHandler(reading.parser, take_text);
    XML_SetStartDoctypeDeclHandler(reading.parser, open_doctype);
    do {
        int size = end - text < CHUNK_BYTES ? (int)(end - text) : CHUNK_BYTES;
        if (XML_Parse(reading.parser, text, size, is_whole && text + size == end) !=
            XML_STATUS_OK) {
            refuse(&reading, explain(XML_GetErrorCode(reading.parser)));
        }
        if (++reading.chunks_without_tag > MAX_CHUNKS_WITHOUT_TAG + 1) {
            refuse(&reading, "an element is larger than 32 MB");
        }
        text += size;
    } while (reading.ok && text < end);
    XML_ParserFree(reading.parser);
    buffer_free(&reading.text);
    return reading.ok;
}

bool xml_read(const char *text, size_t length, xml_handler *handle, void *context,
              struct error *err)
{
    return parse(text, length, true, handle, context, err);
}

bool xml_read_start(const char *text, size_t length, xml_handler *handle, void *context,
                    struct error *err)
{
    return parse(text, length, false, handle, context, err);
}

const char *xml_attribute(const struct xml_element *element, const char *name)
{
    for (const char **pair = element->attributes; *pair; pair += 2) {
        if (strcmp(pair[0], name) == 0) {
            return pair[1];
        }
    }
    return "";
}

/* XML 1.0 has no way at all to write control characters, U+FFFE or U+FFFF. */
void xml_append_text(struct buffer *output, const char *text)
{
    for (; *text; text++) {
        if (strncmp(text, "\xEF\xBF\xBE", 3) == 0 || strncmp(text, "\xEF\xBF\xBF", 3) == 0) {
            text += 2;
        } else if (strchr("<>&", *text)) {
            buffer_append_format(output, "&#%d;", *text);
        } else {
            buffer_append(output, (unsigned char)*text < ' ' ? " " : text, 1);
        }
    }
}
