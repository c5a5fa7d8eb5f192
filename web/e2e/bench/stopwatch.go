package main

// stopwatchScript is a JavaScript function that starts timing inside the page. It returns a function that stops
// timing and resolves to a [timing]. A task in progress at the start, such as a directory listing, counts from then.
const stopwatchScript = `(() => {
  const began = performance.now(), tasks = [];
  const longTasks = new PerformanceObserver((list) => tasks.push(...list.getEntries()));
  longTasks.observe({type: "longtask"});
  return () => new Promise((done) => {
    const Millis = performance.now() - began;
    setTimeout(() => {
      const lengths = [...tasks, ...longTasks.takeRecords()]
        .map((task) => task.startTime + task.duration - Math.max(task.startTime, began));
      done({Millis, Freeze: Math.max(0, ...lengths.filter((length) => length >= 50))});
    }, 50);
  });
})`

type timing struct{ Millis, Freeze float64 }

func (t timing) sample() sample {
	return sample{duration: durationFromMillis(t.Millis), longestTask: durationFromMillis(t.Freeze), tracksLongTasks: true}
}
