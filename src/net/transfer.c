#include "net/transfer.h"

#include <inttypes.h>

#include "net/index_page.h"
#include "os/system.h"

/* In curl's configuration syntax. */
static void add_option(Text *config, const char *name, const char *value)
{
    if (!value)
        return;
    text_printf(config, "%s = \"", name);
    for (const char *c = value; *c; c++) {
        text_add(config, *c == '"' || *c == '\\' ? "\\" : "");
        if (*c == '\n' || *c == '\r')
            text_add(config, *c == '\n' ? "\\n" : "\\r");
        else
            text_add_char(config, *c);
    }
    text_add(config, "\"\n");
}

static const char *encode_spaces(Arena *arena, const char *url)
{
    Text encoded = {arena};
    for (const char *c = url; *c; c++)
        text_add_str(&encoded, *c == ' ' ? STR("%20") : (Str){c, 1});
    return text_string(&encoded);
}

static void add_pip_options(Text *config, const PipConfig *pip, const char *url)
{
    Str server = url_server(str_from(url));
    Str host = str_slice(server, 0, str_find_last_char(server, ':'));
    add_option(config, "cacert", pip->cert);
    add_option(config, "cert", pip->client_cert);
    add_option(config, "proxy", pip->proxy);
    VEC_EACH (trusted, pip->trusted_hosts) {
        if (str_is_ignoring_case(server, *trusted) || str_is_ignoring_case(host, *trusted))
            text_add(config, "insecure\n");
    }
}

/* The options go through curl's input, since other users can see a password on a command line. */
bool transfer_start(Arena *arena, const TransferRequest *request, Subprocess **curl, Error *error)
{
    uint64_t seconds = (request->patience_ms + 999) / 1000;
    Text config = {arena};
    text_add(&config, "silent\nshow-error\nfail\nlocation\ngloboff\nnetrc-optional\nno-buffer\n"
                      "max-redirs = 20\nretry = 0\n"
                      "proto = \"=http,https,ftp,ftps,file\"\n"
                      "proto-redir = \"=http,https,ftp,ftps\"\n"
                      "user-agent = torchready/" TORCHREADY_VERSION "\n");
    text_printf(&config,
                "connect-timeout = %" PRIu64 "\nspeed-limit = 1\nspeed-time = %" PRIu64 "\n",
                seconds, seconds);
    /* Only since 8.10 does curl take % for standard error, and Windows has no other name for it. */
    add_option(&config, "dump-header", system_os() == OS_WINDOWS ? "%" : "/dev/stderr");
    /* A server that sends the whole file in place of a range is cut off. */
    if (request->length)
        text_printf(&config, "max-filesize = %" PRIu64 "\n", request->length);
    if (request->from_end)
        text_printf(&config, "range = -%" PRIu64 "\n", request->length);
    else if (request->length)
        text_printf(&config, "range = %" PRIu64 "-%" PRIu64 "\n", request->offset,
                    request->offset + request->length - 1);
    else if (request->offset > 0)
        text_printf(&config, "continue-at = %" PRIu64 "\n", request->offset);
    if (request->is_page) {
        text_add(&config, "compressed\n");
        add_option(&config, "header",
                   "Accept: application/vnd.pypi.simple.v1+json, "
                   "application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1");
    }
    if (request->pip)
        add_pip_options(&config, request->pip, request->url);
    add_option(&config, "url", encode_spaces(arena, request->url));

    ProcessSpec spec = {.input = text_str(&config)};
    strings_add_words(arena, &spec.arguments, "curl --config -");
    return subprocess_start(arena, &spec, curl, error) ||
           error_wrap(error, "downloading needs curl, which cannot be run");
}

/* A date in place of the seconds is rare, and gets the usual pause. */
static uint64_t retry_pause(Str value)
{
    enum { LONGEST_PAUSE_SECONDS = 120 };
    uint64_t seconds = 0;
    return str_to_number(value, &seconds) ? SMALLER(seconds, LONGEST_PAUSE_SECONDS) * 1000 : 0;
}

TransferResponse transfer_response(Arena *arena, const char *url, Str headers)
{
    TransferResponse response = {url};
    for (Str line; str_cut(headers, '\n', &line, &headers);) {
        Str name;
        Str value;
        if (str_starts_with(line, "HTTP/") && str_cut(line, ' ', &name, &value)) {
            response = (TransferResponse){response.url};
            str_take_number(&value, &response.status);
        } else if (str_cut(line, ':', &name, &value)) {
            value = str_trim(value);
            if (str_is_ignoring_case(name, "content-length"))
                str_to_number(value, &response.length);
            if (str_is_ignoring_case(name, "content-range"))
                str_to_number(str_skip(value, str_find_char(value, '/') + 1),
                              &response.whole_length);
            if (str_is_ignoring_case(name, "retry-after"))
                response.retry_after_ms = retry_pause(value);
            if (str_is_ignoring_case(name, "location") && response.status / 100 == 3)
                response.url = url_resolve(arena, response.url, str_copy(arena, value));
        }
    }
    return response;
}

/* Its message follows "curl: (CODE) ". */
static const char *curl_words(Arena *arena, const ProcessResult *result)
{
    Str rest = str_skip(result->errors, str_find(result->errors, STR("curl: (")));
    Str words;
    if (!str_cut(rest, ')', &words, &rest))
        return string_format(arena, "curl %s",
                             process_describe_end(arena, &(ProcessSpec){0}, result));
    str_cut(rest, '\n', &words, &rest);
    return str_copy(arena, str_trim(words));
}

TransferOutcome transfer_outcome(Arena *arena, const ProcessResult *result, uint64_t status,
                                 const char **cause)
{
    enum { CURL_HTTP_ERROR = 22, CURL_NO_RANGES = 33, CURL_BAD_RESUME = 36, HTTP_BAD_RANGE = 416 };
    /* Failures to resolve, connect, shake hands, send and receive; time-outs; cut streams. */
    static const char passing[] = "5 6 7 16 18 28 35 52 55 56 92";
    bool exited = result->end == PROCESS_EXITED;
    *cause =
        status >= 400 ? string_format(arena, "HTTP %" PRIu64, status) : curl_words(arena, result);
    if (status == HTTP_BAD_RANGE ||
        (exited && (result->code == CURL_NO_RANGES || result->code == CURL_BAD_RESUME)))
        return TRANSFER_CANNOT_RESUME;
    if (exited && result->code == 0)
        return TRANSFER_COMPLETE;
    bool may_pass =
        result->code == CURL_HTTP_ERROR
            ? status >= 500 || status == 408 || status == 429
            : str_in_list(str_from(string_format(arena, "%d", result->code)), passing, ' ');
    return exited && may_pass ? TRANSFER_INTERRUPTED : TRANSFER_REFUSED;
}
