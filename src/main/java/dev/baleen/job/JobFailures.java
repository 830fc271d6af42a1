package dev.baleen.job;

import dev.baleen.model.BaleenException;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Texts;
import java.util.Optional;
import org.apache.flink.runtime.client.JobInitializationException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.SerializedThrowable;
import org.jspecify.annotations.Nullable;

/** Finds the place, cause and cure in what Flink reports. */
final class JobFailures {
  private JobFailures() {}

  static BaleenException explain(Throwable failure, String pipeline, @Nullable String restore) {
    Throwable root = failure;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      Throwable real = SerializedThrowable.get(cause, JobFailures.class.getClassLoader());
      Optional<BaleenException> explained = BaleenException.within(real);
      if (explained.isPresent()) {
        return explained.get();
      }
      root = real;
    }
    String reason = Texts.printable(Texts.shorten(root.toString(), 400));
    if (restore != null
        && ExceptionUtils.findThrowable(failure, JobInitializationException.class).isPresent()) {
      return new BaleenException(
          ErrorCode.STATE_UNREADABLE,
          restore,
          "This state cannot be restored ("
              + reason
              + "). Resume from a whole savepoint of this pipeline, or run with --resync.",
          failure);
    }
    return new BaleenException(
        ErrorCode.RUN_FAILED,
        pipeline,
        "The job failed: " + reason + ". Mend that, then run again; --verbose shows more.",
        failure);
  }
}
