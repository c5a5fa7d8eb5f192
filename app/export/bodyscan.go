package export

import (
	"runtime"
	"sync"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// The limits of the bodies that are decoded and not yet scanned.
const (
	maxPendingCount = 256
	maxPendingSize  = 4 << 20
)

type pendingBody struct {
	event *run.Event
	body  run.Body
	// prescanOnce makes the ordered scan wait for a worker that has started on the body.
	prescanOnce sync.Once
}

func (p *pendingBody) size() int {
	return len(p.body.Text) + len(p.body.Command) + len(p.body.Input) + len(p.body.Output)
}

// scanBodies passes the bodies through textFilter in order, which determines the numbers of the placeholders.
// Workers on the other cores run the stateless part of each scan ahead of it.
func (d *Draft) scanBodies(textFilter *filter, onProgress ProgressFunc) error {
	workerCount := runtime.GOMAXPROCS(0) - 1
	if workerCount == 0 {
		return d.forEachBody(onProgress, func(id run.EventID, body run.Body) error {
			_, event := d.Run.Event(id)
			textFilter.filterBody(event, body)
			return nil
		})
	}

	jobs := make(chan *pendingBody, maxPendingCount)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer close(jobs)
	for range workerCount {
		workers.Go(func() {
			for pending := range jobs {
				d.prescanBody(pending)
			}
		})
	}

	var queue []*pendingBody
	queueSize := 0
	scanOldest := func() {
		oldest := queue[0]
		queue[0] = nil
		queue = queue[1:]
		queueSize -= oldest.size()
		d.prescanBody(oldest)
		textFilter.filterBody(oldest.event, oldest.body)
	}
	err := d.forEachBody(onProgress, func(id run.EventID, body run.Body) error {
		_, event := d.Run.Event(id)
		pending := &pendingBody{event: event, body: body}
		queue = append(queue, pending)
		queueSize += pending.size()
		jobs <- pending
		for len(queue) >= maxPendingCount || queueSize > maxPendingSize {
			scanOldest()
		}
		return nil
	})
	for err == nil && len(queue) > 0 {
		scanOldest()
	}
	return err
}

func (d *Draft) prescanBody(pending *pendingBody) {
	pending.prescanOnce.Do(func() {
		d.redactor.Prescan(newRedactEvent(pending.event, pending.body))
		for _, edit := range pending.body.Edits {
			for _, hunk := range edit.Hunks {
				d.redactor.PrescanDiff(hunk.Lines)
			}
		}
	})
}
