# frozen_string_literal: true

require 'sidekiq'

# Sidekiq 6.4 uses forms that its client library has since deprecated.
Redis.silence_deprecations = true
Redis.sadd_returns_boolean = false
Sidekiq.redis = { url: "redis://127.0.0.1:#{ENV.fetch('MAYFLY_PORT')}" }
Sidekiq.options[:poll_interval_average] = 0.1

# Appends the time at which it ran to a list.
class StampJob
  include Sidekiq::Worker

  def perform(list)
    Sidekiq.redis { |redis| redis.rpush(list, Time.now.to_f) }
  end
end

# Fails a number of times, and has one retry.
class FlakyJob
  include Sidekiq::Worker
  sidekiq_options retry: 1

  def perform(name, failures)
    raise "#{name} failed" if Sidekiq.redis { |redis| redis.incr("attempts:#{name}") } <= failures

    StampJob.new.perform(name)
  end
end
