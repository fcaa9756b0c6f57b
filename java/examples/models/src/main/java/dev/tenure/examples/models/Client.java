package dev.tenure.examples.models;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.apache.hc.client5.http.auth.AuthScope;
import org.apache.hc.client5.http.auth.UsernamePasswordCredentials;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.DefaultHttpRequestRetryStrategy;
import org.apache.hc.client5.http.impl.DefaultRedirectStrategy;
import org.apache.hc.client5.http.impl.auth.BasicCredentialsProvider;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.impl.routing.DefaultRoutePlanner;
import org.apache.hc.client5.http.impl.routing.SystemDefaultRoutePlanner;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.ProtocolException;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/**
 * How the hub is reached.
 *
 * @param timeout how long a transfer may stall
 * @param pause the wait before a request is repeated, unless the server names one
 * @param proxy the proxy for HTTPS, if the environment names one
 * @param unproxied the hosts and domains that are reached directly
 */
record Client(Duration timeout, Duration pause, @Nullable URI proxy, List<String> unproxied) {
  /** How often a request is repeated, and how often a download is resumed without having gained. */
  static final int RETRIES = 5;

  CloseableHttpClient open() {
    Timeout limit = Timeout.of(timeout);
    var connections =
        PoolingHttpClientConnectionManagerBuilder.create()
            .useSystemProperties()
            .setDefaultConnectionConfig(
                ConnectionConfig.custom().setConnectTimeout(limit).setSocketTimeout(limit).build());
    var credentials = new BasicCredentialsProvider();
    if (proxy != null && proxy.getUserInfo() != null) {
      String[] login =
          (proxy.getUserInfo() + (proxy.getUserInfo().contains(":") ? "" : ":")).split(":", 2);
      credentials.setCredentials(
          new AuthScope(hostOf(proxy)),
          new UsernamePasswordCredentials(login[0], login[1].toCharArray()));
    }
    return HttpClients.custom()
        .setConnectionManager(connections.build())
        .setDefaultCredentialsProvider(credentials)
        .setRoutePlanner(
            proxy == null ? new SystemDefaultRoutePlanner(null) : through(hostOf(proxy)))
        .disableContentCompression() // A range counts the bytes that are sent.
        .setRetryStrategy(
            new DefaultHttpRequestRetryStrategy(RETRIES, TimeValue.of(pause)) {
              @Override
              public boolean retryRequest(HttpResponse response, int count, HttpContext context) {
                return count <= RETRIES && (response.getCode() == 429 || response.getCode() >= 500);
              }
            })
        .setRedirectStrategy(
            new DefaultRedirectStrategy() {
              /** The hub describes a file in the very response that redirects to its content. */
              @Override
              public boolean isRedirected(
                  HttpRequest request, HttpResponse response, HttpContext context)
                  throws ProtocolException {
                boolean describes =
                    request.getMethod().equals("HEAD") && response.containsHeader(Download.COMMIT);
                return !describes && super.isRedirected(request, response, context);
              }
            })
        .build();
  }

  private static HttpHost hostOf(URI proxy) {
    return new HttpHost(proxy.getScheme(), proxy.getHost(), proxy.getPort());
  }

  private DefaultRoutePlanner through(HttpHost host) {
    return new DefaultRoutePlanner(null) {
      @Override
      protected @Nullable HttpHost determineProxy(HttpHost target, HttpContext context) {
        return target.getSchemeName().equals("https") && !isDirect(target.getHostName())
            ? host
            : null;
      }
    };
  }

  boolean isDirect(String host) {
    return unproxied.stream()
        .anyMatch(
            name ->
                name.equals("*")
                    || ("." + host).endsWith(name.startsWith(".") ? name : "." + name));
  }
}
