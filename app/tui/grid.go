package tui

import "github.com/agentic-workflow-viewer/awv/app/view/follow"

// minTileSize is the smallest tile in which a transcript is still readable.
var minTileSize = size{width: 40, height: 6}

// idealTileAspect is the ratio of columns to rows at which a tile is equally short of both.
const idealTileAspect = 4

func countGridCells(area size) (columnCount, rowCount int) {
	return max(area.width/minTileSize.width, 1), max(area.height/minTileSize.height, 1)
}

// countFittingTiles returns the number of tiles that area can hold, at least 1.
func countFittingTiles(area size) int {
	columnCount, rowCount := countGridCells(area)
	return min(columnCount*rowCount, follow.MaxTiles)
}

// layOutGrid divides all of area into rows of tiles. The tiles of a shorter last row are wider.
func layOutGrid(area rect, tileCount int) [][]rect {
	maxColumnCount, maxRowCount := countGridCells(area.size)
	columnCount, bestScore := 1, -1
	for candidate := 1; candidate <= min(maxColumnCount, tileCount); candidate++ {
		rowCount := (tileCount + candidate - 1) / candidate
		score := min(area.width/candidate, idealTileAspect*area.height/rowCount)
		if rowCount <= maxRowCount && score > bestScore {
			columnCount = candidate
			bestScore = score
		}
	}
	rows := make([][]rect, (tileCount+columnCount-1)/columnCount)
	for rowIndex := range rows {
		y, height := divideLength(area.height, len(rows), rowIndex)
		rowTileCount := min(columnCount, tileCount-rowIndex*columnCount)
		for columnIndex := range rowTileCount {
			x, width := divideLength(area.width, rowTileCount, columnIndex)
			rows[rowIndex] = append(rows[rowIndex], rect{x: area.x + x, y: area.y + y, size: size{width, height}})
		}
	}
	return rows
}

// divideLength returns the offset and length of the part at index, of partCount nearly equal ones.
func divideLength(totalLength, partCount, index int) (offset, length int) {
	offset = totalLength * index / partCount
	return offset, totalLength*(index+1)/partCount - offset
}
