"""The project's Scrapy settings. docs/reference.md lists those that users change."""

from focused import exporters

BOT_NAME = "focused"
SPIDER_MODULES = ["focused.spiders"]
NEWSPIDER_MODULE = "focused.spiders"
COMMANDS_MODULE = "focused.commands"
ADDONS = {"focused.addon.StockWithoutTopic": 0}

# Politeness
USER_AGENT = "focusedbot/2.0 (a focused web crawler; obeys robots.txt)"
ROBOTSTXT_OBEY = True
ROBOTSTXT_USER_AGENT = "focusedbot"
CONCURRENT_REQUESTS = 16
CONCURRENT_REQUESTS_PER_DOMAIN = 1
DOWNLOAD_DELAY = 1.0
DOWNLOAD_DELAY_JITTER = 0
REFERER_ENABLED = False
DEFAULT_REQUEST_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/pdf;q=0.9,text/plain;q=0.9,*/*;q=0.5"
}

# Order
SCHEDULER = "focused.scheduler.FrontierScheduler"
DUPEFILTER_CLASS = "focused.dupefilter.ClosedDictionary"
REDIRECT_PRIORITY_ADJUST = 0
RETRY_PRIORITY_ADJUST = 0

# Limits
DOWNLOAD_MAXSIZE = 32 * 1024 * 1024
DOWNLOAD_WARNSIZE = 0
DOWNLOAD_TIMEOUT = 30
METAREFRESH_MAXDELAY = 10
REDIRECT_MAX_TIMES = 10
URLLENGTH_LIMIT = 4096

# Safety
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_HANDLERS = {
    "http": "focused.core.scrapy_internals.HttpHandler",
    "https": "focused.core.scrapy_internals.HttpHandler",
    "data": None,
    "file": None,
    "ftp": None,
    "s3": None,
}
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
TWISTED_DNS_RESOLVER = "scrapy.resolver.CachingHostnameResolver"  # the default has no IPv6

DOWNLOADER_MIDDLEWARES = {
    "focused.discovery.further_search.SearchMiddleware": 55,
    "focused.middlewares.guard.GuardMiddleware": 60,
    "focused.middlewares.robots.RobotsMiddleware": 100,
    "focused.middlewares.prefetched.PrefetchedMiddleware": 535,
    "focused.middlewares.ScoringMiddleware": 540,
    "focused.rendering.middleware.RenderingMiddleware": 545,
    "focused.discovery.sitemaps.SitemapMiddleware": 547,
    "focused.middlewares.redirects.MetaRefreshMiddleware": 580,
    "focused.middlewares.content.ContentMiddleware": 595,
    "focused.middlewares.redirects.RedirectMiddleware": 600,
    "focused.middlewares.cookies.CookiesMiddleware": 700,
    "focused.middlewares.guard.ProxyGuardMiddleware": 920,
    "focused.middlewares.actions.ActionMiddleware": 930,
    "focused.middlewares.booking.BookingMiddleware": 935,
    "focused.middlewares.pacing.PacingMiddleware": 940,
    "focused.middlewares.outage.OutageMiddleware": 945,
    "focused.middlewares.authentication.AuthenticationMiddleware": 950,
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
}
SPIDER_MIDDLEWARES = {
    "focused.middlewares.lifecycle.LifecycleMiddleware": 5,
    "focused.middlewares.recording.RecordingMiddleware": 10,
    "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware": None,
    "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,  # the frontier checks it
}
EXTENSIONS = {
    "focused.extensions.feeds.JobFeeds": 0,
    "focused.extensions.reading.Reading": 5,
    "focused.extensions.held_items.HeldItems": 6,
    "focused.extensions.progress.Progress": 10,
    "focused.extensions.pausing.PauseFile": 30,
    "focused.extensions.heartbeat.Heartbeat": 40,
    "scrapy.extensions.feedexport.FeedExporter": None,
    "scrapy.extensions.logstats.LogStats": None,
    "scrapy.extensions.spiderstate.SpiderState": None,  # it pickles into JOBDIR, not atomically
}

# Output
FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = dict(exporters.FORMATS)
LOG_LEVEL = "INFO"
RETRY_GIVE_UP_LOG_LEVEL = "DEBUG"  # the summary counts these

# Speed: a page has one item, and Scrapy starts this many tasks for each response.
CONCURRENT_ITEMS = 1
WARN_ON_GENERATOR_RETURN_VALUE = False
STATS_CLASS = "focused.core.scrapy_internals.Stats"

FOCUSED_ALLOW_PRIVATE = False
FOCUSED_REFUSE_PRIVATE = False  # `scrapy mcp` sets it, since its client may name any host
FOCUSED_BROWSER = None
FOCUSED_CONTACT = None
FOCUSED_CREDENTIALS = None
FOCUSED_CSV_WHOLE_CELLS = False
FOCUSED_KEEP_BODIES = True
FOCUSED_LEASE_SECONDS = 10.0
FOCUSED_OUTAGE_SECONDS = 300.0
FOCUSED_READER_TIMEOUT = 60.0
FOCUSED_RENDER = False
FOCUSED_RENDER_TIMEOUT = 20.0
FOCUSED_SEARCH_SERVICE = None
FOCUSED_SEARCH_URL = None
FOCUSED_SPACY_MODEL = "en_core_web_sm"
FOCUSED_STORE = None
