# frozen_string_literal: true

require 'minitest/autorun'
require 'sidekiq/api'
require 'timeout'
require_relative 'sidekiq_jobs'

# Sidekiq's client and API, with a real worker process.
class SidekiqTest < Minitest::Test
  worker = spawn(RbConfig.ruby, Gem.bin_path('sidekiq', 'sidekiq'), '--concurrency', '3',
                 '--require', File.join(__dir__, 'sidekiq_jobs.rb'), out: 'sidekiq.log')
  Minitest.after_run { Process.kill('KILL', worker) }

  def test_each_of_many_jobs_runs
    Sidekiq::Client.push_bulk('class' => StampJob, 'args' => Array.new(100) { |n| ["job:#{n}"] })
    100.times { |n| assert_equal 1, stamps("job:#{n}").size }
    assert_equal 0, Sidekiq::Queue.new.size
  end

  def test_a_scheduled_job_runs_when_due
    due = Time.now.to_f + 0.5
    StampJob.perform_at(due, 'scheduled')
    assert_operator stamps('scheduled').first, :>=, due
    assert_equal 0, Sidekiq::ScheduledSet.new.size
  end

  def test_a_failed_job_is_retried
    id = FlakyJob.perform_async('lucky', 1)
    find(Sidekiq::RetrySet, id).retry
    assert_equal 1, stamps('lucky').size
  end

  def test_a_job_without_retries_left_is_kept_as_dead
    id = FlakyJob.perform_async('doomed', 2)
    find(Sidekiq::RetrySet, id).reschedule(Time.now)
    assert_equal 'doomed failed', find(Sidekiq::DeadSet, id)['error_message']
  end

  def test_the_worker_reports_its_heartbeat
    assert_equal 3, wait_for { Sidekiq::ProcessSet.new.first }['concurrency']
    assert_equal 1, Sidekiq::Stats.new.processes_size
  end

  private

  def wait_for
    Timeout.timeout(15) do
      loop do
        result = yield
        break result if result

        sleep 0.01
      end
    end
  end

  def find(set, id)
    wait_for { set.new.find_job(id) }
  end

  def stamps(list)
    Sidekiq.redis do |redis|
      wait_for { redis.exists?(list) }
      redis.lrange(list, 0, -1).map(&:to_f)
    end
  end
end
